// The tools that a page offers through WebMCP, which `session/webmcp-hook.js` keeps. The page could forge any answer
// here, so each is brought into shape and is no more trusted than its other text.

import { lifetime, Refusal } from './core.js';
import { maskSecrets } from './dom/secrets.js';

/** @import * as Calls from './calls.js' */

const MOST_TOOLS = 200;
const LONGEST_TEXT = 200_000;

/** The call that is running, or has last run. @type {Promise<Calls.ToolResult> | undefined} */
let lastResult;

/** @param {unknown} value */
function textOf(value) {
  return maskSecrets(String(value ?? '').slice(0, LONGEST_TEXT));
}

/** @param {Event} event */
function detailOf(event) {
  try {
    return JSON.parse(/** @type {CustomEvent} */ (event).detail);
  } catch {
    return null;
  }
}

/** @returns {Calls.SiteTool[]} */
export function listTools() {
  /** @type {any} */
  let tools;
  const read = (/** @type {Event} */ event) => (tools = detailOf(event));
  performance.addEventListener('tabvalet-tools-answer', read);
  performance.dispatchEvent(new Event('tabvalet-tools'));
  performance.removeEventListener('tabvalet-tools-answer', read);
  return (Array.isArray(tools) ? tools.slice(0, MOST_TOOLS) : []).map((tool) => ({
    name: textOf(tool?.name),
    title: textOf(tool?.title),
    description: textOf(tool?.description),
    schema: textOf(tool?.schema),
    read_only: tool?.read_only === true,
  }));
}

/** @param {Calls.StartTool} call */
export function startTool(call) {
  const answered = new AbortController();
  lastResult = new Promise((resolve) => {
    /** @param {Event} event */
    const read = (event) => {
      const detail = detailOf(event);
      if (detail?.op !== call.op) return;
      answered.abort();
      resolve({ failed: detail.failed === true, text: textOf(detail.text) });
    };
    performance.addEventListener('tabvalet-tool-result', read, { signal: AbortSignal.any([answered.signal, lifetime.signal]) });
  });
  if (performance.dispatchEvent(new CustomEvent('tabvalet-tool-call', { detail: JSON.stringify(call), cancelable: true }))) {
    answered.abort();
    throw new Refusal('no_such_tool', 'the page has withdrawn the tool');
  }
}

export function toolResult() {
  if (!lastResult) throw new Refusal('frame_gone', 'the page was replaced');
  return lastResult;
}
