// In Chrome a reply can overtake an event. So replies wait for the events that their own command must tell of.

const HEARD_WITHIN_MS = 1000;

/** The events that the daemon has not answered yet. @type {Map<string, PromiseWithResolvers<void>>} */
const unheard = new Map();

/** @param {string} event names it for `markHeard` */
export function holdRepliesFor(event) {
  /** @type {PromiseWithResolvers<void>} */
  const heard = Promise.withResolvers();
  unheard.set(event, heard);
  void heard.promise.then(() => unheard.delete(event));
  setTimeout(heard.resolve, HEARD_WITHIN_MS);
}

/** @param {string} event */
export function markHeard(event) {
  unheard.get(event)?.resolve();
}

/** @returns {Promise<unknown> | undefined} nothing if the daemon has heard every event */
export function eventsAreHeard() {
  return unheard.size > 0 ? Promise.all(Array.from(unheard.values(), ({ promise }) => promise)) : undefined;
}
