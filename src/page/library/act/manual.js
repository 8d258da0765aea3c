// What the guard expects of input in single steps: a button or a key that goes down in one command and up in another.

import { elementOf, Refusal } from '../core.js';
import { announceFocus } from './focus.js';
import { armGuard, swallow } from './guard.js';
import { happensAt, requireHit, requirePressable } from './pointer.js';

/** @import * as Calls from '../calls.js' */
/** @import { Watch } from './guard.js' */

/** What a browser makes of a release. On Linux, the middle button pastes what the person has selected. */
const ACTIVATIONS = ['click', 'auxclick', 'dblclick', 'contextmenu', 'drop', 'paste'];

/** @param {Calls.GuardButtonDown} args */
export async function guardButtonDown({ handle, point, conditions }) {
  const element = elementOf(handle);
  await requirePressable(element, point);
  /** @type {Watch} */
  const watch = {
    owns: (event) => happensAt(event, point),
    judge(event, guard) {
      if (event.type !== 'pointerdown') return;
      requireHit(element, event);
      guard.advance('done');
    },
  };
  return armGuard(watch, conditions).id;
}

/** @param {Calls.GuardHeldMove} args */
export function guardHeldMove({ point, drops, conditions }) {
  /** @type {Watch} */
  const watch = {
    owns: (event) => ['pointermove', 'dragstart', 'dragover', 'dragenter'].includes(event.type),
    judge(event, guard) {
      if (event.type === 'dragstart' && !drops) {
        throw new Refusal('unsupported', 'this starts an HTML drag, which in this browser only `drag` can finish');
      }
      if (happensAt(event, point)) guard.advance('done');
    },
    // An HTML drag has these in place of pointer events.
    alsoHears: ['dragenter', 'dragover'],
  };
  return armGuard(watch, conditions).id;
}

/** @param {Calls.GuardButtonUp} args */
export function guardButtonUp({ conditions }) {
  /** @type {Watch} */
  const watch = {
    owns: (event) => (event instanceof MouseEvent && event.type !== 'pointerdown') || event.type === 'paste',
    judge(event, guard) {
      if (event.type === 'paste') swallow(event);
      if (['pointerup', 'drop', 'dragend'].includes(event.type)) guard.advance('done');
    },
    alsoHears: ['dragend'],
  };
  announceFocus();
  return armGuard(watch, conditions).id;
}

/** @param {Calls.GuardKeysUp} args */
export function guardKeysUp({ count, conditions }) {
  let released = 0;
  /** @type {Watch} */
  const watch = {
    owns: (event) => event.type === 'keyup',
    judge: (_, guard) => guard.advance(++released < count ? 'begun' : 'done'),
  };
  return armGuard(watch, conditions).id;
}

/** Lets the page see what is down come up, but keeps that from clicking or dropping anything. */
export function muteActivations() {
  armGuard({ owns: (event) => ACTIVATIONS.includes(event.type), judge: swallow }, []);
}
