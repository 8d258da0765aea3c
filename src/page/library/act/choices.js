// Reading a box back after its click, and choosing in a `<select>`. Any other list is left to a routine.

import { elementOf, handleOf, Refusal, rememberedElementOf } from '../core.js';
import { describe, shorten } from '../dom/names.js';
import { checkedStateOf } from '../see/controls.js';
import { faceTextOf, isCarrierSelect, widgetBoxOf, widgetFor } from '../widgets/chosen.js';
import { isList } from '../widgets/list.js';
import { nativeOptionNamed, optionLabelOf } from '../widgets/options.js';
import { prepareRoutine } from '../widgets/routine.js';
import { requireChoosable, selectOptions } from '../widgets/select.js';
import { aimAt, requireEnabled } from './aim.js';
import { conditionsAfterFocus, requireCondition } from './conditions.js';
import { beginEntry, keepEntry } from './entered.js';
import { announceFocus, focusTargetOf } from './focus.js';
import { announcePicked, armScriptGuard } from './stand-in.js';
import { nextFrame } from './turns.js';
import { shownValueOf, successorOf } from './values.js';

/** @import * as Calls from '../calls.js' */

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} values
 * @returns {HTMLOptionElement[]}
 */
function nativeChoiceOf(select, values) {
  if (values.length > 1 && !select.multiple) throw new Refusal('value_not_accepted', `${describe(select)} takes one option`);
  return values.map((value) => nativeOptionNamed(select, value));
}

/**
 * Refuses unless the box, a frame after its click, is as wanted.
 * @param {Calls.RequireChecked} args
 */
export async function requireChecked({ handle, wanted }) {
  await nextFrame();
  const clicked = rememberedElementOf(handle);
  const named = clicked instanceof HTMLLabelElement ? (clicked.control ?? clicked) : clicked;
  const box = named && successorOf(named);
  if (!box) throw new Refusal('stale_ref', 'the box is no longer in the page');
  if (checkedStateOf(box) !== wanted) throw new Refusal('state_mismatch', `${describe(box)} was clicked, and did not change`);
  keepEntry(named);
}

/**
 * Aims at the list, and says what kind it is.
 * @param {Calls.AimForSelect} args
 * @returns {Calls.Sighting<Calls.List>}
 */
export function aimForSelect({ handle, values }) {
  const list = widgetFor(focusTargetOf(elementOf(handle)));
  const native = list instanceof HTMLSelectElement;
  if (!native && !isList(list)) throw new Refusal('wrong_target', `${describe(list)} is not a list of options`);
  if (list instanceof HTMLInputElement && list.list) throw new Refusal('wrong_target', `${describe(list)} takes any text: use \`fill\``);
  // An open popup may cover its own widget.
  const aim = aimAt(list, { use: list.ariaExpanded === 'true' ? 'release' : 'keys' });
  if (native) nativeChoiceOf(list, values);
  else {
    requireChoosable(list, values);
    prepareRoutine(async (routine) => ({ selected: await selectOptions(routine, list, values) }));
  }
  beginEntry(list);
  return { ...aim, list: handleOf(list), native };
}

/** @param {Calls.GuardSelect} args */
export function guardSelect({ handle, values, conditions }) {
  const select = /** @type {HTMLSelectElement} */ (elementOf(handle));
  conditions.forEach(requireCondition);
  select.focus({ preventScroll: true });
  announceFocus();
  /** @type {HTMLOptionElement[]} */
  let chosen = [];
  const check = () => {
    requireEnabled(elementOf(handle));
    chosen = nativeChoiceOf(select, values);
  };
  const act = () => {
    for (const option of select.options) if (select.multiple || chosen.includes(option)) option.selected = chosen.includes(option);
    announcePicked(select);
  };
  const conclude = async () => {
    await nextFrame();
    const successor = successorOf(select);
    if (!(successor instanceof HTMLSelectElement)) return null;
    const held = [...successor.selectedOptions];
    /** @type {(options: HTMLOptionElement[]) => string} */
    const valuesOf = (options) => JSON.stringify([...new Set(options.map((option) => option.value))].sort());
    const selected = held.map((option) => shownValueOf(select, optionLabelOf(option)));
    if (valuesOf(held) !== valuesOf(chosen)) {
      throw new Refusal('state_mismatch', `the page set ${describe(select)} to ${JSON.stringify(selected)}`, { actual: selected });
    }
    const face = isCarrierSelect(successor) ? faceTextOf(widgetBoxOf(successor)) : null;
    if (face !== null && !held.every((option) => face.includes(optionLabelOf(option)))) {
      throw new Refusal('state_mismatch', `${describe(select)} is hidden, and what is drawn for it still shows ${JSON.stringify(shorten(face, 80))}`);
    }
    keepEntry(select);
    return selected;
  };
  return armScriptGuard({ conditions: conditionsAfterFocus(conditions), check, act, conclude });
}
