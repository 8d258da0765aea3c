// "Capture this page". The extension cannot see into a page, so the daemon takes the picture and hands it back.

import { api, tabById } from '../api.js';
import { isLinked, tell } from './link.js';

const SIZE = { width: 480, height: 620 };
const PAGE = api.runtime.getURL('ui/capture.html');

/** The windows that wait for a picture, by the capture's id. @type {Map<string, chrome.runtime.Port>} */
const waiting = new Map();

/** @param {{ tab: number }} params */
export async function openCapture({ tab }) {
  const opened = await api.windows.create({ url: `${PAGE}#${tab}`, type: 'popup', ...SIZE });
  // A Chrome that was started with --window-size gives every new window that size.
  await api.windows.update(Number(opened?.id), SIZE).catch(() => {});
}

/**
 * @param {{ capture: string } & CaptureStage} params
 * @returns {boolean} whether its window is still open
 */
export function showCapture({ capture, ...told }) {
  const port = waiting.get(capture);
  port?.postMessage(told);
  if (told.stage === 'done' || told.stage === 'failed') waiting.delete(capture);
  return port !== undefined;
}

export function failAllCaptures() {
  for (const capture of waiting.keys()) showCapture({ capture, stage: 'failed', why: 'tabvalet is no longer connected' });
}

api.runtime.onConnect.addListener(async (port) => {
  if (!port.sender?.url?.startsWith(PAGE)) return;
  const [capture, tab] = [crypto.randomUUID(), Number(port.name)];
  waiting.set(capture, port);
  port.onDisconnect.addListener(() => waiting.delete(capture));
  const isWebPage = /^(https?|file):/.test((await tabById(tab))?.url ?? '');
  if (!isWebPage) showCapture({ capture, stage: 'failed', why: 'only a web page can be captured, and not one of the browser’s own' });
  else if (isLinked()) tell('capture', { capture, tab });
  else failAllCaptures();
});
