// The person's settings. They change only here, in the popup and on the options page; the daemon gets a copy.

import { api } from './api.js';

/** The same fields and defaults as `src/extension/settings.rs`, which says what each means. */
const DEFAULTS = {
  version: 2,
  confirm_borrows: true,
  allow_help: true,
  show_titles: false,
  stopped: false,
  allowed_domains: /** @type {string[]} */ ([]),
  denied_domains: /** @type {string[]} */ ([]),
  ask_before_sign_in: true,
  ask_before_new_site: false,
  sign_ins: /** @type {Record<string, Exclude<Choice, 'session'>>} */ ({}),
  denied_until: /** @type {Record<string, number>} */ ({}),
  muted_until_ms: 0,
  disabled_verbs: /** @type {string[]} */ ([]),
  allow_file_urls: false,
  upload_folders: /** @type {string[]} */ ([]),
  allow_launch: true,
  audit: false,
  activity: false,
};

/** @typedef {typeof DEFAULTS} Settings */

/** @returns {Promise<Settings>} */
export function readSettings() {
  return api.storage.local.get(DEFAULTS);
}

/**
 * Each field has its own key, so that two pages never undo each other's changes.
 * @param {Partial<Settings>} changes
 */
export function changeSettings(changes) {
  return api.storage.local.set(changes);
}

/**
 * Removing the extension wipes its storage. It then starts from the daemon's copy, so that no restriction is lost.
 * @param {Settings} kept
 */
export async function restoreSettings(kept) {
  const stored = await api.storage.local.get(Object.keys(DEFAULTS));
  // Version 1 showed titles by default, so its `true` was nobody's choice.
  const upgrade = stored.version === 1 ? { version: 2, show_titles: false } : {};
  await changeSettings({ ...kept, ...stored, ...upgrade });
  return readSettings();
}

/** @param {(settings: Settings) => void} listener */
export function onSettings(listener) {
  api.storage.local.onChanged.addListener(async () => listener(await readSettings()));
}
