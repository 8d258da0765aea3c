// What the guard expects of clicks, hovering and the wheel.

/** Browsers round coordinates, and a frame may be scaled. */
const POINT_TOLERANCE = 3;
/** States by which a control shows that the press alone has worked it, as menu buttons often are. */
const PRESS_STATES = ['aria-expanded', 'aria-pressed', 'aria-checked', 'aria-selected'];
const MOST_FRAMES_OF_SCROLLING = 90;

/** @typedef {{ handle: Handle, point: Point, conditions: Condition[] }} PointerArgs */

/**
 * @param {Event} event
 * @param {Point} point
 * @returns {boolean}
 */
function happensAt(event, point) {
  return distanceBetween(pointOf(event), point) <= POINT_TOLERANCE;
}

/**
 * @param {Element} element
 * @param {Event} event
 */
function requireHit(element, event) {
  const origin = originOf(event);
  if (belongsTo(element, origin)) return;
  // The origin is an ancestor when a closed shadow root hides the real one, or when the page has captured the pointer.
  if (flatContains(origin, element) && belongsTo(element, topmostAt(pointOf(event)))) return;
  if (!element.isConnected) throw new Refusal('stale_ref', `the page removed ${describe(element)}`);
  throw new Refusal('target_covered', `${describe(origin)} came between the pointer and ${describe(element)}`);
}

/**
 * The last check before a button goes down. The pointer is on the element by now, so the page has shown what
 * hovering brings up, and the browser has shown where it sends events for this point.
 * @param {Element} element
 * @param {Point} point
 */
async function requirePressable(element, point) {
  await requireAimHolds(element, point);
  requireEnabled(element);
  if (!aimed?.pointedAt) {
    throw new Refusal('target_covered', `the browser does not pass the pointer on to ${describe(element)}`);
  }
}

/**
 * @param {Element} element
 * @returns {string}
 */
function pressStateOf(element) {
  return PRESS_STATES.map((name) => element.getAttribute(name)).join();
}

/**
 * @param {Element} element
 * @param {{ point: Point, button: string, count: number, resumed: boolean }} click
 *   `resumed`: the page has had the press already, and then moved the element from under the pointer
 * @returns {Watch}
 */
function clickWatch(element, { point, button, count, resumed }) {
  const before = pressStateOf(element);
  // Lists often take a choice on the press or the release, and are gone before a click could follow.
  const isChoice = flatClosest(element, (outer) => /^(option|menuitem)/.test(roleOf(outer))) !== null;
  const innerControl = controlWithin(element, topmostAt(point) ?? element);
  const last = { left: 'click', middle: 'auxclick', right: 'contextmenu' }[button];
  let releases = 0;
  return {
    owns: (event) => happensAt(event, point) || event.type === 'paste',
    judge(event, guard) {
      // On Linux, the middle button pastes what the person has selected.
      if (event.type === 'paste') swallow(event);
      if (event.type === 'pointerdown') {
        requireHit(element, event);
        requireEnabled(element);
        const control = controlWithin(element, topmostAt(point) ?? element);
        if (control && control !== innerControl) throw coveredBy(describe(element), element, control);
        guard.advance('begun');
      }
      if (resumed && ['pointerdown', 'mousedown'].includes(event.type)) swallow(event);
      if (event.type === 'pointerup') {
        // The focus has moved with the press, and the page may shift things when it hears of that.
        announceFocus();
        requireHit(element, event);
        releases += 1;
      }
      if (event.type === last && guard.progress === 'begun') {
        requireHit(element, event);
        const whole = button === 'right' || (releases === count && /** @type {MouseEvent} */ (event).detail >= count);
        if (whole) guard.advance('done');
      }
    },
    conclude(guard) {
      const chosen = isChoice && (!element.isConnected || drawnBoxesOf(element).length === 0);
      if (guard.progress === 'begun' && count === 1 && (chosen || pressStateOf(element) !== before)) guard.advance('done');
      return { resumable: releases === 0 && guard.stopped !== null && element.isConnected };
    },
  };
}

/**
 * How far each thing that could scroll under the element has scrolled, innermost first.
 * @param {Element} element
 * @returns {Point[]}
 */
function scrollOffsetsAround(element) {
  const scrollers = [element, ...clippersOf(element), document.scrollingElement ?? document.documentElement];
  return scrollers.map(({ scrollLeft, scrollTop }) => ({ x: scrollLeft, y: scrollTop }));
}

/**
 * How far the wheel has scrolled, once that has come to rest.
 * @param {Element} element
 * @param {Point[]} before
 * @returns {Promise<Point>}
 */
async function scrolledSince(element, before) {
  let now = before;
  for (let frame = 0, resting = 0; resting < 6 && frame < MOST_FRAMES_OF_SCROLLING; frame++) {
    await nextFrame();
    const next = element.isConnected ? scrollOffsetsAround(element) : now;
    resting = JSON.stringify(next) === JSON.stringify(now) ? resting + 1 : 0;
    now = next;
  }
  const moves = now.map(({ x, y }, index) => ({ x: x - (before[index]?.x ?? x), y: y - (before[index]?.y ?? y) }));
  return moves.find(({ x, y }) => x !== 0 || y !== 0) ?? { x: 0, y: 0 };
}

expose({
  /** @param {PointerArgs & { button: string, count: number, resumed: boolean }} args */
  async guardClick({ handle, conditions, ...click }) {
    const element = elementOf(handle);
    await requirePressable(element, click.point);
    return postGuard(clickWatch(element, click), conditions).id;
  },

  /** @param {PointerArgs} args */
  async guardHover({ handle, point, conditions }) {
    const element = elementOf(handle);
    await requireAimHolds(element, point);
    /** @type {Watch} */
    const watch = {
      owns: (event) => happensAt(event, point),
      judge(event, guard) {
        if (guard.progress === 'done') return;
        requireHit(element, event);
        guard.advance('done');
      },
    };
    return postGuard(watch, conditions).id;
  },

  /** @param {PointerArgs} args */
  async guardWheel({ handle, point, conditions }) {
    const element = elementOf(handle);
    await requireAimHolds(element, point);
    const under = topmostAt(point) ?? element;
    const inner = flatClosest(under, (outer) => outer === element || getComputedStyle(outer).overflow !== 'visible') ?? element;
    const before = scrollOffsetsAround(inner);
    /** @type {Watch} */
    const watch = {
      alsoHears: ['wheel'],
      owns: (event) => event.type === 'wheel' && happensAt(event, point),
      judge(event, guard) {
        if (guard.progress === 'none') requireHit(element, event);
        guard.advance('done');
      },
      conclude: (guard) => (guard.progress === 'done' ? scrolledSince(inner, before) : null),
    };
    return postGuard(watch, conditions).id;
  },
});
