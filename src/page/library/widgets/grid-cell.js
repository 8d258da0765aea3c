// A grid's cell, which shows text until a double click or F2 puts an editor over it.

import { focusedControl } from '../act/focus.js';
import { announcePicked } from '../act/stand-in.js';
import { acceptedValueOf, PICKED_INPUTS } from '../act/text.js';
import { isTextField, keepsContent, shownValueOf, valueMismatch } from '../act/values.js';
import { Refusal } from '../core.js';
import { hasExtent, overlapOf } from '../dom/geometry.js';
import { describe, oneLine } from '../dom/names.js';
import { roleOf } from '../dom/roles.js';
import { flatClosest, flatContains } from '../dom/tree.js';
import { parseDay, spellsDay } from './dates.js';
import { List, opensList } from './list.js';
import { nativeOptionNamed } from './options.js';
import { elementsIn, hasBox, textsIn } from './parts.js';
import { GestureFailure } from './routine.js';
import { selectOptions } from './select.js';

/** @import * as Calls from '../calls.js' */
/** @import { Routine } from './routine.js' */

/** How long a grid may take to open or close a cell's editor. */
const EDITOR_MS = 700;

/**
 * @param {Element} element
 * @returns {HTMLElement | null} the cell that it is or lies in, unless that holds a control of its own
 */
export function gridCellFor(element) {
  const cell = flatClosest(element, (outer) => roleOf(outer) === 'gridcell' || outer.matches('td[tabindex], td[ondblclick], [role=cell][tabindex]'));
  const isControl = (/** @type {Element} */ inner) => inner.matches('input, textarea, select, [contenteditable]') && hasBox(inner);
  const isPlain = cell && !element.matches('a[href], button') && ![cell, ...elementsIn(cell)].some(isControl);
  return isPlain ? /** @type {HTMLElement} */ (cell) : null;
}

/**
 * @param {HTMLElement} cell
 * @returns {HTMLElement | undefined} a list in the cell, or the field with the focus if that lies in or over the cell
 */
function editorOf(cell) {
  // A list that opens at once has the focus on one of its options.
  const field = /** @type {HTMLElement | null} */ (cell.querySelector('[role=combobox]') ?? focusedControl());
  if (!field || !(isTextField(field) || field.isContentEditable || field.matches('select') || opensList(field))) return undefined;
  // Some grids keep the focus in a transparent field while no cell is edited.
  const isOver = field.checkVisibility({ opacityProperty: true }) && hasBox(field) && hasExtent(overlapOf(field.getBoundingClientRect(), cell.getBoundingClientRect()));
  return flatContains(cell, field) || isOver ? field : undefined;
}

/**
 * @param {Routine} routine
 * @param {HTMLElement} cell
 * @returns {Promise<HTMLElement>}
 */
async function openEditor(routine, cell) {
  try {
    await routine.click(cell, { count: 2 });
  } catch (thrown) {
    // An editor that opens on the first click takes the second.
    if (!(thrown instanceof GestureFailure && thrown.delivered)) throw thrown;
  }
  if (!(await routine.waitFor(() => editorOf(cell), EDITOR_MS)) && focusedControl()) await routine.press(/** @type {HTMLElement} */ (focusedControl()), ['F2']);
  const editor = await routine.waitFor(() => editorOf(cell), EDITOR_MS);
  if (!editor) throw new Refusal('target_readonly', `${describe(cell)} opens no editor on a double click or F2`);
  return editor;
}

/**
 * @param {Routine} routine
 * @param {HTMLElement} editor
 * @param {string} value
 */
async function enterValue(routine, editor, value) {
  if (editor instanceof HTMLSelectElement) {
    const option = nativeOptionNamed(editor, value);
    await routine.byScript(editor, () => announcePicked(Object.assign(editor, { selectedIndex: option.index })));
  } else if (opensList(editor) || editor.matches('input[readonly]')) await selectOptions(routine, editor, [value]);
  else if (!isTextField(editor)) await routine.enter(editor, value, () => getSelection()?.selectAllChildren(editor));
  else {
    const accepted = acceptedValueOf(editor, value);
    if (PICKED_INPUTS.has(editor.type)) await routine.byScript(editor, () => announcePicked(Object.assign(editor, { value: accepted })));
    else await routine.enter(editor, value);
  }
}

/**
 * @param {Routine} routine
 * @param {HTMLElement} cell
 * @param {string} value
 * @returns {Promise<Calls.Filled | null>}
 */
export async function fillGridCell(routine, cell, value) {
  const dropdown = new List(cell);
  const [editor, day] = [await openEditor(routine, cell), parseDay(value)];
  const isEditing = () => editorOf(cell) === editor;
  const shown = () => oneLine(textsIn(cell).join(' '));
  const holdsIt = () => !isEditing() && (keepsContent(oneLine(value), shown()) || (day !== null && spellsDay(shown(), day)));
  try {
    const isOffered = !opensList(editor) && (await routine.waitFor(() => dropdown.box() && dropdown.optionFor(value), 100));
    if (isOffered) await routine.click(() => dropdown.optionFor(value));
    else await enterValue(routine, editor, value);
    await routine.nextFrame();
    routine.isFinishing = true;
    if (isEditing()) await routine.press(editor, ['Enter']);
    await routine.nextFrame();
    await routine.waitFor(() => holdsIt() || !cell.isConnected, 2 * EDITOR_MS);
  } finally {
    if (isEditing()) await routine.press(editor, ['Escape']).then(() => routine.nextFrame());
  }
  if (!cell.isConnected) return null;
  if (!holdsIt()) throw valueMismatch(cell, value, shown());
  return { value: shownValueOf(cell, shown()), reformatted: shown() !== value };
}
