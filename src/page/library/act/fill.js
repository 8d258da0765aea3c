// `fill`: one insertion for a plain field, and a routine for any other widget.

import { elementOf } from '../core.js';
import { planFill } from '../widgets/fill.js';
import { prepareRoutine } from '../widgets/routine.js';
import { aimAt } from './aim.js';
import { conditionsAfterFocus, requireCondition } from './conditions.js';
import { beginEntry } from './entered.js';
import { focusTargetOf, takeFocus } from './focus.js';
import { watchFocusOf } from './reaction.js';
import { announcePicked, armScriptGuard } from './stand-in.js';
import { acceptedValueOf, armTextGuard, fieldOf, PICKED_INPUTS, readField, requireReadyForText } from './text.js';
import { nextFrame } from './turns.js';

/** @import * as Calls from '../calls.js' */

/**
 * Aims at the field, and says how the value gets in.
 * @param {Calls.AimForFill} args
 * @returns {Calls.Sighting<Calls.Field>}
 */
export function aimForFill({ handle, value, onlyLine, place }) {
  const element = elementOf(handle);
  const holdsOneLine = onlyLine !== null && !focusTargetOf(element).matches('textarea, :read-write:not(input), [aria-multiline=true], :has(textarea)');
  const { field, work } = planFill(element, holdsOneLine ? onlyLine : value, place);
  const aim = aimAt(field, { use: 'keys' });
  beginEntry(field);
  if (field instanceof HTMLInputElement || !work) watchFocusOf(field);
  if (work) prepareRoutine(async (routine) => ({ filled: await work(routine) }));
  const isPicked = field instanceof HTMLInputElement && PICKED_INPUTS.has(field.type);
  return { ...aim, oneLine: holdsOneLine, kind: work ? 'routine' : isPicked ? 'picked' : 'typed' };
}

/**
 * Focuses an input or a textarea, and selects its content.
 * @param {Calls.GuardFill} args
 */
export function guardFill({ handle, value, conditions }) {
  const field = /** @type {HTMLInputElement} */ (fieldOf(elementOf(handle)));
  const wanted = acceptedValueOf(field, value);
  conditions.forEach(requireCondition);
  takeFocus(field);
  const check = () => requireReadyForText(field);
  check();
  const [lasting, read] = [conditionsAfterFocus(conditions), () => readField(field, wanted)];
  if (PICKED_INPUTS.has(field.type)) {
    const act = () => announcePicked(Object.assign(field, { value: wanted }));
    return armScriptGuard({ conditions: lasting, check, act, conclude: () => nextFrame().then(read) });
  }
  field.select();
  return armTextGuard(field, value, { conditions: lasting, reselect: () => field.select(), read });
}
