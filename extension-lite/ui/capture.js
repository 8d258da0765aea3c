// The window of "Capture this page": progress, and then the picture to look at and save. Closing it cancels.

import { api, tabById } from '../api.js';
import { fill, find } from './dom.js';

const tab = Number(location.hash.slice(1));
const progress = find('progress', HTMLProgressElement);
const save = find('#save', HTMLButtonElement);
/** @type {Uint8Array<ArrayBuffer>[]} */
const parts = [];

/**
 * @param {string} title
 * @param {Record<string, string>} texts
 */
function conclude(title, texts) {
  progress.hidden = true;
  fill(document, { title, cancel: 'Close', ...texts });
  document.title = `${title} – tabvalet`;
}

/** @param {Extract<CaptureStage, { stage: 'done' }>} picture */
async function offer({ width, height, is_cut }) {
  const href = URL.createObjectURL(new Blob(parts.splice(0), { type: 'image/png' }));
  Object.assign(find('main img', HTMLImageElement), { src: href, hidden: false });
  const host = URL.parse((await tabById(tab))?.url ?? '')?.hostname || 'page';
  const download = `${host} ${new Date().toLocaleString('sv').replaceAll(':', '.')}.png`;
  save.onclick = () => Object.assign(document.createElement('a'), { href, download }).click();
  save.disabled = false;
  save.focus();
  const warning = is_cut ? 'The page goes on below where the picture ends.' : '';
  conclude('The page is captured', { state: `${width} × ${height} pixels. No agent has seen it.`, warning });
}

/** @param {CaptureStage} told */
function show(told) {
  switch (told.stage) {
    case 'scrolling':
      return told.total > 0 && Object.assign(progress, { max: told.total, value: told.done });
    case 'part':
      return parts.push(Uint8Array.from(atob(told.base64), (byte) => byte.charCodeAt(0)));
    case 'done':
      return offer(told);
    case 'failed':
      return conclude('The page was not captured', { state: '', warning: `${told.why[0].toUpperCase()}${told.why.slice(1)}.` });
  }
}

find('#cancel', HTMLElement).onclick = () => close();
api.runtime.connect({ name: String(tab) }).onMessage.addListener(show);
