// What an element meant when it was shown, and whether it still does. Frameworks draw new data into old nodes.
// Each reading that differs from the last is kept as a new version, and the daemon knows which one the agent saw.

import { surfacesOf } from '../act/aim.js';
import { valuesBeforeEntry } from '../act/entered.js';
import { isTextField } from '../act/values.js';
import { elementOf, handleOf, numberedElements, Refusal } from '../core.js';
import { contentTextOf, describe, nameOf, oneLine, shorten } from '../dom/names.js';
import { CONTROL_ROLES, roleOf } from '../dom/roles.js';
import { maskSecrets, repeatsSecret } from '../dom/secrets.js';
import { allElements, flatContains } from '../dom/tree.js';
import { givenName } from '../see/outline.js';
import { OwnerFinder } from './owners.js';
import { fixedNumberChanged, isSameRow, steadyNameOf, withoutRelativeTimes } from './sameness.js';

/** @import * as Calls from '../calls.js' */
/** @import { Owner } from './owners.js' */

/**
 * @typedef {object} Meaning
 * @property {string} role
 * @property {string} name
 * @property {Owner[]} owners
 * @property {number} since when it was first read
 *
 * @typedef {Calls.Shown} Shown
 */

const MOST_VERSIONS_KEPT = 100;
const MOST_ACTIONS_KEPT = 100;

/** Each element's meanings by version. One that is too old is null. @type {WeakMap<Element, (Meaning | null)[]>} */
const meanings = new WeakMap();
/** What the agent's input has reached. @type {{ element: Element, at: number }[]} */
const actedOn = [];

/** @param {Element} element */
export function noteActionOn(element) {
  if (actedOn.push({ element, at: performance.now() }) > MOST_ACTIONS_KEPT) actedOn.shift();
}

/** @returns {number} when the agent's input last reached an element */
export function lastActionTime() {
  return actedOn.at(-1)?.at ?? -Infinity;
}

/**
 * @param {Element} element
 * @param {OwnerFinder} finder
 * @param {{ role: string, name: string }} [control] where the caller has them at hand
 * @returns {Meaning}
 */
export function meaningOf(element, finder, control) {
  const role = control?.role ?? roleOf(element);
  const isControl = CONTROL_ROLES.has(role);
  // An element without a control's role is named by its label, or by its text if it is small.
  const isLeaf = !isControl && element.childElementCount < 2 && !element.firstElementChild?.firstElementChild;
  const name = isControl ? (control?.name ?? nameOf(element, role)) : givenName(element) || (isLeaf ? contentTextOf(element) : '');
  return { role, name, owners: finder.ownersOf(element, name), since: finder.startedAt };
}

/**
 * @param {Element} element
 * @param {Meaning} meaning
 * @returns {number} its version
 */
export function keepMeaning(element, meaning) {
  const versions = meanings.get(element);
  const last = versions?.at(-1);
  if (!versions || !last) {
    meanings.set(element, [meaning]);
    return 0;
  }
  if (isIdentical(last, meaning)) last.owners = meaning.owners;
  else if (versions.push(meaning) > MOST_VERSIONS_KEPT) versions[versions.length - MOST_VERSIONS_KEPT - 1] = null;
  return versions.length - 1;
}

/**
 * @param {Meaning} one
 * @param {Meaning} other
 * @returns {boolean}
 */
function isIdentical(one, other) {
  /** @type {(a: string[], b: string[]) => boolean} */
  const equal = (a, b) => a.length === b.length && a.every((text, index) => text === b[index]);
  /** @type {(owner: Owner, index: number) => boolean} */
  const isSame = ({ box, own }, index) => {
    const then = other.owners[index];
    return box === then.box && equal(own.texts, then.own.texts) && equal(own.values, then.own.values);
  };
  return one.role === other.role && one.name === other.name && one.owners.length === other.owners.length && one.owners.every(isSame);
}

/**
 * @param {Element} element
 * @param {Meaning} shown
 * @param {Meaning} now
 * @returns {boolean}
 */
function keepsName(element, shown, now) {
  if (!isSameRole(shown.role, now.role)) return false;
  // The name of a row is its text, which is judged as a row's.
  if (shown.name === now.name || (shown.owners[0]?.box === element && shown.owners[0].kind === 'row' && !givenName(element))) return true;
  const steady = steadyNameOf(shown.name);
  if (steady !== steadyNameOf(now.name)) return false;
  if (fixedNumberChanged([shown.name], [now.name])) return false;
  // Only a number in the name has changed. That is harmless, unless it is all that tells this control from another.
  const isTwin = (/** @type {Meaning} */ other) => other.role === shown.role && steadyNameOf(other.name) === steady;
  return shown.owners[0]?.kind === 'row' || !lastMeanings().some(([other, meaning]) => other !== element && other.isConnected && isTwin(meaning));
}

/**
 * A list may give a role only to its current entry.
 * @param {string} one
 * @param {string} other
 * @returns {boolean}
 */
function isSameRole(one, other) {
  return one === other || one === 'generic' || other === 'generic';
}

/** @returns {[Element, Meaning][]} the latest of each element */
function lastMeanings() {
  return numberedElements().flatMap((element) => {
    const meaning = meanings.get(element)?.at(-1);
    return meaning ? [[element, meaning]] : [];
  });
}

/**
 * Whether the element is still in the row or card that it was shown in.
 * @param {Element} element
 * @param {Owner} owner
 * @param {{ shown: Meaning, now: Meaning, finder: OwnerFinder }} readings
 * @returns {boolean}
 */
function keepsOwner(element, owner, { shown, now, finder }) {
  const { box, kind } = owner;
  const actions = actedOn.filter((action) => action.at > shown.since && flatContains(box, action.element));
  if (kind === 'card') {
    // A title may echo what is typed below it.
    if (actions.length > 0 && actions.every((action) => isTextField(action.element))) return true;
    const title = finder.titleOf(box);
    return isSameRow(owner, { own: { texts: [oneLine(title?.textContent ?? '')], values: [] }, siblings: [] }, false);
  }
  if (kind === 'run') {
    const run = now.owners.find((current) => current.kind === 'run') ?? now.owners[0];
    return run !== undefined && isSameRow(owner, { own: run.own, siblings: run.neighbours }, actions.length > 0);
  }
  if (kind === 'lone' && !now.owners.some((current) => current.kind === 'row' && flatContains(current.box, box))) return true;
  const current = flatContains(box, element) ? box : now.owners[shown.owners.indexOf(owner)]?.box;
  if (!current) return false;
  const { texts, values } = finder.textOf(current);
  // A text that is being edited in place has become a value, and a value that the agent replaced was the row's own.
  const own = { texts: values.length > 0 && owner.own.values.length === 0 ? [...values, ...texts] : texts, values: valuesBeforeEntry(current, owner.own.values, values) };
  if (own.texts.join('\n') === owner.own.texts.join('\n')) return isSameRow(owner, { own, siblings: [] }, false);
  const siblings = [...(current.parentNode?.children ?? [])].filter((other) => other !== current && other.localName === current.localName);
  return isSameRow(owner, { own, siblings: siblings.map((other) => finder.textOf(other)) }, actions.length > 0);
}

/**
 * @param {Element} element
 * @param {Meaning} shown
 * @param {{ byName?: boolean }} [how] whether the name counts too
 * @returns {boolean}
 */
export function stillMeans(element, shown, { byName = true } = {}) {
  const finder = new OwnerFinder();
  const now = meaningOf(element, finder);
  return (!byName || keepsName(element, shown, now)) && shown.owners.every((owner) => keepsOwner(element, owner, { shown, now, finder }));
}

/**
 * The one element that now has the meaning which another has lost.
 * @param {Element} element
 * @param {Meaning} shown
 * @returns {Element | null}
 */
function replacementOf(element, shown) {
  const finder = new OwnerFinder();
  /** @type {(meaning: Meaning) => string} */
  const fingerprint = ({ name, owners }) => {
    const rows = owners.slice(0, shown.owners.length).map(({ own }) => [withoutRelativeTimes(own.texts), own.values]);
    return JSON.stringify([withoutRelativeTimes([name]), rows]);
  };
  const wanted = fingerprint(shown);
  /** @type {(other: Element) => boolean} */
  const isAlike = (other) => {
    const role = roleOf(other);
    return isSameRole(role, shown.role) && ((role === shown.role && role !== 'generic') || other.classList[0] === element.classList[0]);
  };
  const alike = allElements().filter((other) => other !== element && other.localName === element.localName && isAlike(other));
  const replacements = alike.filter((other) => fingerprint(meaningOf(other, finder)) === wanted && surfacesOf(other).some((face) => face.checkVisibility()));
  return replacements.length === 1 ? replacements[0] : null;
}

/**
 * @param {Element} element
 * @param {Meaning} meaning
 * @returns {string} such as `button "Delete" in "Spam offer"`
 */
export function describeMeaning(element, { role, name, owners }) {
  const [owner] = owners;
  const { texts = [], values = [] } = owner?.own ?? {};
  const context = shorten(maskSecrets([...texts.filter((text) => !name.includes(text)), ...values.filter((value) => !repeatsSecret(value))].join(' | ')), 80);
  const what = `${role === 'generic' ? element.localName : role}${name ? ` ${JSON.stringify(shorten(name, 60))}` : ''}`;
  return context ? `${what}${owner.box === element && owner.kind === 'row' ? '' : ' in'} ${JSON.stringify(context)}` : what;
}

/**
 * @param {Element} element
 * @returns {Calls.Described} the element as it is now, for a reply that shows it to the agent
 */
export function showAnew(element) {
  const meaning = meaningOf(element, new OwnerFinder());
  return { handle: handleOf(element), version: keepMeaning(element, meaning), text: describeMeaning(element, meaning) };
}

/** @param {Shown & { byName?: boolean }} shown */
export function requireMeaning({ handle, version, byName }) {
  const element = elementOf(handle);
  const shown = meanings.get(element)?.[version];
  if (!shown) throw new Refusal('stale_ref', `${describe(element)} has changed many times since it was shown`);
  if (stillMeans(element, shown, { byName })) return;
  const [was, now] = [shown, meaningOf(element, new OwnerFinder())].map((meaning) => describeMeaning(element, meaning));
  const replacement = replacementOf(element, shown);
  throw new Refusal('stale_ref', `the ref stood for ${was}, and its element is now ${now}`, { was, now, replacement: replacement && showAnew(replacement) });
}

/**
 * What the agent's own action has made of its target, if that is another name for the same thing.
 * @param {Calls.RenamedByAction} args
 */
export function renamedByAction({ handle, version }) {
  const element = elementOf(handle);
  const shown = meanings.get(element)?.[version];
  if (!shown || stillMeans(element, shown)) return null;
  const finder = new OwnerFinder();
  const now = meaningOf(element, finder);
  // After a row is deleted, its button's node may show the next row. That is another control, and no renaming.
  const leftRow = shown.owners.some((owner) => (owner.kind === 'row' || owner.kind === 'run') && !keepsOwner(element, owner, { shown, now, finder }) && !isOnlyRenamed(owner, shown, now));
  const tookOver = lastMeanings().some(
    ([other, was]) => other !== element && was.role === now.role && was.name === now.name && now.name !== shown.name && (!other.isConnected || !stillMeans(other, was)),
  );
  return leftRow || tookOver ? null : showAnew(element);
}

/**
 * Whether the row differs by nothing but the name of the control in it.
 * @param {Owner} owner
 * @param {Meaning} shown
 * @param {Meaning} now
 * @returns {boolean}
 */
function isOnlyRenamed(owner, shown, now) {
  const current = now.owners.find(({ box }) => box === owner.box);
  /** @type {(row: Owner, name: string) => string} */
  const rest = ({ own }, name) => withoutRelativeTimes(own.texts).filter((text) => !name.includes(text)).join('\n');
  return current !== undefined && rest(owner, shown.name) !== '' && rest(owner, shown.name) === rest(current, now.name);
}
