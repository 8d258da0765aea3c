// Finding the way by which an element takes files, and watching a file input get them.

import { elementOf, Refusal, WithRemote } from '../core.js';
import { centreOf } from '../dom/geometry.js';
import { describe } from '../dom/names.js';
import { CONTROL_ROLES, roleOf } from '../dom/roles.js';
import { allElements, flatContains } from '../dom/tree.js';
import { requireEnabled } from './aim.js';
import { dispatchDrag, transferOf } from './drag.js';
import { armGuard } from './guard.js';
import { announcePicked } from './stand-in.js';

/** @import * as Calls from '../calls.js' */

/** Files on their way to the page, as the daemon sends them. @type {{ name: string, type: string, parts: Blob[] }[]} */
let stagedFiles = [];

/** @returns {File[]} */
export function takeStagedFiles() {
  return stagedFiles.splice(0).map(({ name, type, parts }) => new File(parts, name, { type }));
}

/**
 * The file input that the element is, labels or wraps.
 * @param {Element} element
 * @returns {HTMLInputElement | null}
 */
function fileInputOf(element) {
  const own = element.closest('label')?.control ?? element;
  const inputs = allElements().filter((other) => other.matches('input[type=file i]') && flatContains(own, other));
  return inputs.length === 1 ? /** @type {HTMLInputElement} */ (inputs[0]) : null;
}

/**
 * Whether the element answers a file that is dragged over it. Nothing is dropped.
 * @param {Element} element
 * @returns {boolean}
 */
function welcomesFiles(element) {
  const transfer = new DataTransfer();
  transfer.items.add(new File([], 'file'));
  const centre = centreOf(element.getBoundingClientRect());
  return ['dragenter', 'dragover', 'dragleave'].map((type) => dispatchDrag(element, type, centre, transfer))[1];
}

/** @param {Calls.StageFiles} files */
export function stageFiles(files) {
  stagedFiles = files.map((file) => ({ ...file, parts: [] }));
}

/** @param {Calls.StageBytes} args */
export function stageBytes({ index, base64 }) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  stagedFiles[index].parts.push(new Blob([bytes]));
}

/**
 * @param {Calls.UploadWay} args
 * @returns {Calls.Way | WithRemote<Calls.Way>}
 */
export function uploadWay({ handle, mode }) {
  const element = elementOf(handle);
  const input = mode === null || mode === 'input' ? fileInputOf(element) : null;
  if (input) return new WithRemote({ mode: 'input', target: describe(input) }, [input]);
  if (mode === 'input') throw new Refusal('wrong_target', `${describe(element)} is not a file input`);
  const chosen = mode ?? (!CONTROL_ROLES.has(roleOf(element)) && welcomesFiles(element) ? 'drop' : 'picker');
  return { mode: chosen, target: describe(element) };
}

/**
 * @param {Calls.GuardUpload} args
 * @param {HTMLInputElement} input
 */
export function guardUpload({ count, conditions }, input) {
  requireEnabled(input);
  if (count > 1 && !input.multiple) throw new Refusal('value_not_accepted', `${describe(input)} takes one file`);
  let taken = 0;
  const guard = armGuard({ owns: () => false, judge() {}, conclude: () => taken }, conditions);
  // Given the files that it holds already, an input would tell the page nothing.
  input.value = '';
  // Read at once, because pages empty the input when they have taken its files. It may be in no document.
  const arrived = () => {
    taken = input.files?.length ?? 0;
    guard.conditions = [];
    guard.advance('done');
  };
  input.addEventListener('input', arrived, { capture: true, once: true, signal: guard.relieved.signal });
  const act = () => {
    input.files = transferOf(null).files;
    announcePicked(input);
  };
  guard.standIn = { check: () => requireEnabled(input), act };
  return guard.id;
}
