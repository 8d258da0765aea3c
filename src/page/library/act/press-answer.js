// Many controls act on the press or the release itself, and are redrawn before a click could follow.

import { drawnBoxesOf, hasExtent, overlapOf, topmostAt } from '../dom/geometry.js';
import { belongsTo, surfacesOf } from './aim.js';
import { forgetChangedEntries } from './entered.js';
import { focusedControl } from './focus.js';
import { Reaction } from './reaction.js';
import { afterPageListeners, nextTask } from './turns.js';
import { isTextField } from './values.js';

/** @import { Point } from '../dom/geometry.js' */
/** @import { Guard } from './guard.js' */

/** Finds out whether the page acts on the press or the release itself, and then takes the target from under the pointer. */
export class PressAnswer {
  #acted = false;
  /** A field that loses the focus may redraw the page too, and that is no answer to the press. */
  #leavesField = isTextField(focusedControl()) || Boolean(/** @type {HTMLElement | null} */ (focusedControl())?.isContentEditable);

  /**
   * @param {Element} element
   * @param {Point} point
   */
  constructor(element, point) {
    this.element = element;
    this.point = point;
    this.reaction = new Reaction(element);
  }

  /**
   * @param {Event} event
   * @param {Guard} guard
   * @param {boolean} mayEnd whether nothing more is to be waited for once the target has gone
   */
  follow(event, guard, mayEnd) {
    if (!/^(pointer|mouse)(down|up)$/.test(event.type) || this.#isOutOfReach()) return;
    this.reaction.takeChanged();
    afterPageListeners(event, () => {
      const reacted = event.defaultPrevented || this.reaction.takeChanged().length > 0;
      this.#acted ||= this.#isOutOfReach() || (reacted && !this.#leavesField);
      forgetChangedEntries();
      if (mayEnd && event.type.endsWith('up') && !this.element.isConnected) nextTask().then(() => guard.decided.resolve());
    });
  }

  /** @returns {boolean} */
  end() {
    this.reaction.end();
    return this.#acted && this.#isOutOfReach();
  }

  /** @returns {boolean} whether the target has gone or been covered, and not merely moved */
  #isOutOfReach() {
    const boxes = this.element.isConnected ? surfacesOf(this.element).flatMap(drawnBoxesOf) : [];
    const isThere = boxes.some((box) => hasExtent(overlapOf(box, { ...this.point, width: 1, height: 1 })));
    return boxes.length === 0 || (isThere && !belongsTo(this.element, topmostAt(this.point)));
  }
}
