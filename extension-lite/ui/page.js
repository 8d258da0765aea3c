// How the extension's pages reach its background script and its settings.

import { api } from '../api.js';
import { changeSettings, onSettings, readSettings } from '../settings.js';

/**
 * Calls a function of the background script's.
 * @param {string} method
 * @param {object} [params]
 * @returns {Promise<any>}
 */
export function background(method, params = {}) {
  return api.runtime.sendMessage({ method, params });
}

/**
 * Shows the settings now and whenever they change, and ties each `data-setting` checkbox to its setting.
 * @param {(settings: import('../settings.js').Settings) => void} show
 */
export async function bindSettings(show) {
  const boxes = [...document.querySelectorAll('input')].filter((input) => input.dataset.setting);
  for (const box of boxes) {
    box.addEventListener('change', () => changeSettings({ [String(box.dataset.setting)]: box.checked }));
  }
  /** @type {typeof show} */
  const showAll = (settings) => {
    for (const box of boxes) box.checked = Reflect.get(settings, String(box.dataset.setting));
    show(settings);
  };
  onSettings(showAll);
  showAll(await readSettings());
}
