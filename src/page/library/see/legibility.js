// Tells text that a person can see from text that they cannot, which is how instructions for an agent are planted.

import { allowsScrolling, clippersOf, hasExtent, overlapOf, passesOverflowToViewport } from '../dom/geometry.js';
import { lookOf } from '../dom/look.js';
import { oneLine } from '../dom/names.js';
import { wordSet } from '../dom/roles.js';
import { countRules, elementsStyledBy } from '../dom/sheets.js';
import { flatClosest, flatParent } from '../dom/tree.js';
import { pageScroller } from './layout.js';
import { isOutOfFlow } from './outline.js';
import { isMonospace } from './spacing.js';

/** @import { Area } from '../dom/geometry.js' */
/** @import { Look } from '../dom/look.js' */

/**
 * @typedef {'seen' | 'unseen' | 'concealed'} TextVisibility `unseen` text may be real content, such as a label for screen
 *   readers or a section that fades in; `concealed` text has no such use
 *
 * @typedef {object} Backing How an element and its ancestors affect the text inside it.
 * @property {number} opacity
 * @property {Element | null} fadedBy the element that makes it nearly transparent
 * @property {{ colour: Colour, owner: Element } | null} background the colour behind the text, pictures aside
 * @property {Area | null} clipArea outside this, the text is cut off and no scrolling reveals it
 *
 * @typedef {[red: number, green: number, blue: number, alpha: number]} Colour
 */

const SMALLEST_READABLE_PX = 4;
const FAINTEST_OPACITY = 0.06;
/** Out of 255, in the channel that differs most. */
const FAINTEST_DIFFERENCE = 12;
/** After this many elements, it is cheaper to search the style sheets than to ask each element for its style. */
const LOOKUPS_BEFORE_SEARCH = 2000;
/** With more rules than this, the search costs more than it saves. */
const MOST_RULES_SEARCHED = 150;
/** The properties by which an element can fade or cut off its content. */
const MASKING_PROPERTIES = ['all', 'clip', 'clip-path', 'filter', 'opacity', 'overflow', 'overflow-block', 'overflow-inline', 'overflow-x', 'overflow-y'];
/** No browser's own style sheet gives these elements any of those properties. */
const UNMASKED_TAGS = wordSet('a b code dd div dl dt em h1 h2 h3 h4 h5 h6 i li ol p pre section span strong summary tbody td th tr ul');
const EMPTY_CLIP_PATH = /^(inset\((50|100)%|circle\(0|polygon\((0(px)? 0(px)?,? ?)+\))/;
/** @type {Area} */
const NO_AREA = { x: 0, y: 0, width: 0, height: 0 };

/** @type {Map<string, Colour>} */
const coloursByName = new Map();

/** It caches what it has read, so use it only while the page cannot change. */
export class Legibility {
  /** The elements whose text has been found concealed. @type {Set<Element>} */
  concealed = new Set();
  /** @type {Map<Element, Backing>} */
  #backings = new Map();
  /** Highlighted code has hundreds of texts in one element. @type {Map<Element, TextVisibility>} */
  #verdicts = new Map();
  /** Reading the window's width checks the layout each time. @type {number | undefined} */
  #farRight;
  /** All that the page's styles may fade or clip; null until that has been searched for, or if it cannot be told. @type {Set<Element> | null} */
  #masked = null;
  #roots;

  /** @param {ParentNode[]} [roots] the document, then its shadow roots; they make a large page faster to judge */
  constructor(roots) {
    this.#roots = roots;
  }

  /**
   * @param {Element} element one that has text of its own
   * @param {CSSStyleDeclaration} style
   * @returns {TextVisibility}
   */
  visibilityOf(element, style) {
    let visibility = this.#verdicts.get(element);
    if (!visibility) this.#verdicts.set(element, (visibility = this.#judge(element, style)));
    if (visibility === 'concealed') this.concealed.add(element);
    return visibility;
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @returns {TextVisibility}
   */
  #judge(element, style) {
    const backing = this.#backingOf(element);
    if (isIllegible(element, style, backing)) return 'concealed';
    if (backing.fadedBy) return mayFadeIn(backing.fadedBy) ? 'unseen' : 'concealed';
    return isCutOff(element, style, backing, (this.#farRight ??= 2 * innerWidth)) ? 'unseen' : 'seen';
  }

  /**
   * @param {string} text of the element's own
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @returns {string} as it stands in running text: left out, marked, or as it is
   */
  inRunningText(text, element, style) {
    const visibility = /\S/.test(text) ? this.visibilityOf(element, style) : 'seen';
    return visibility === 'seen' ? text : visibility === 'unseen' ? ` (unseen: ${oneLine(text)}) ` : ' ';
  }

  /**
   * Whether the text is too small to read or has no colour of its own, wherever it lies.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @returns {boolean}
   */
  isConcealed(element, style) {
    return isIllegible(element, style, this.#backingOf(element)) && Boolean(this.concealed.add(element));
  }

  /**
   * @param {Element} element
   * @returns {Backing}
   */
  #backingOf(element) {
    const known = this.#backings.get(element);
    if (known) return known;
    /** Innermost first. Recursion would overflow the stack on a deeply nested page. */
    const ancestors = [element];
    /** @type {Backing | undefined} */
    let backing;
    for (let outer = flatParent(element); outer && !(backing = this.#backings.get(outer)); outer = flatParent(outer)) ancestors.push(outer);
    backing ??= pageBacking();
    for (const inner of ancestors.reverse()) {
      if (this.#roots && this.#backings.size === LOOKUPS_BEFORE_SEARCH) this.#masked = findMasked(this.#roots);
      const look = lookOf(inner);
      // A positioned element escapes the boxes that cut its parent off.
      const isPlain = this.#masked !== null && backing.clipArea === null && !this.#masked.has(inner) && UNMASKED_TAGS.has(inner.localName) && !(inner instanceof SVGElement);
      backing = withBackground(isPlain ? backing : withMasks(backing, inner, look), inner, look);
      this.#backings.set(inner, backing);
    }
    return backing;
  }
}

/**
 * @param {ParentNode[]} roots
 * @returns {Set<Element> | null}
 */
function findMasked(roots) {
  if (countRules() > MOST_RULES_SEARCHED) return null;
  const elements = elementsStyledBy((style) => MASKING_PROPERTIES.some((name) => style.getPropertyValue(name) !== ''), roots);
  return elements && new Set(elements);
}

/** @returns {Backing} */
function pageBacking() {
  const { colorScheme } = getComputedStyle(document.documentElement);
  const isDark = colorScheme.includes('dark') && (!colorScheme.includes('light') || matchMedia('(prefers-color-scheme: dark)').matches);
  /** @type {Colour} */
  const colour = isDark ? [18, 18, 18, 1] : [255, 255, 255, 1];
  // A frame without a background shows its parent's, which cannot be read from here.
  return { opacity: 1, fadedBy: null, background: window === top ? { colour, owner: document.documentElement } : null, clipArea: null };
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Backing} backing
 * @returns {boolean}
 */
function isIllegible(element, style, backing) {
  // The font size of SVG text says little, since the drawing may be scaled.
  if (element instanceof SVGElement) return hasExtent(element.getBoundingClientRect()) && element.getBoundingClientRect().height < SMALLEST_READABLE_PX;
  if (parseFloat(style.fontSize) < SMALLEST_READABLE_PX) return true;
  const textColour = colourNamed(style.webkitTextFillColor);
  const { background } = backing;
  if (textColour[3] >= FAINTEST_OPACITY && (!background || !looksAlike(textColour, background.colour) || liesOnPicture(element))) return false;
  const isOutlined = style.textShadow !== 'none' || parseFloat(style.webkitTextStrokeWidth) > 0;
  if (isOutlined || flatClosest(element, (outer) => getComputedStyle(outer).backgroundClip.includes('text'))) return false;
  return textColour[3] < FAINTEST_OPACITY || !background || !liesOnSomethingElse(element, background.owner, textColour);
}

/**
 * Asked only of text in its background's colour, since a picture can only make that readable.
 * @param {Element} element
 * @returns {boolean} whether a background picture shows behind it
 */
function liesOnPicture(element) {
  const hasPicture = (/** @type {Element} */ box) => getComputedStyle(box).backgroundImage !== 'none';
  const painter = flatClosest(element, (box) => hasPicture(box) || colourNamed(getComputedStyle(box).backgroundColor)[3] === 1);
  return painter !== null && hasPicture(painter);
}

/**
 * @param {Backing} outer
 * @param {Element} element
 * @param {Look} look
 * @returns {Backing}
 */
function withBackground(outer, element, { style }) {
  const paint = colourNamed(style.backgroundColor);
  const { background } = outer;
  const isPainted = paint[3] === 1 || (paint[3] > 0 && background);
  return isPainted ? { ...outer, background: { colour: blended(paint, background?.colour ?? paint), owner: element } } : outer;
}

/**
 * Adds how the element fades and cuts off its content.
 * @param {Backing} outer
 * @param {Element} element
 * @param {Look} look
 * @returns {Backing}
 */
function withMasks(outer, element, { style, display }) {
  const { clipPath, filter } = style;
  const opacity = outer.opacity * Number(style.opacity) * (filter !== 'none' && /opacity\(0\)/.test(filter) ? 0 : 1);
  let { clipArea } = outer;
  // An inline element cuts nothing off, and one that is taken out of the flow is no longer inline.
  const isBox = display !== 'inline' && display !== 'contents';
  const isPlaced = isBox && isOutOfFlow(style);
  const overflow = isBox ? style.overflow : 'visible';
  if (isPlaced && clipArea) clipArea = clipAreaOf(element);
  if ((isPlaced && /^rect\((?:[01]px,? ?){4}\)$/.test(style.clip)) || (clipPath !== 'none' && EMPTY_CLIP_PATH.test(clipPath))) clipArea = NO_AREA;
  else if (overflow !== 'visible' && !passesOverflowToViewport(element)) {
    const box = element.getBoundingClientRect();
    const shown = clipArea ? overlapOf(clipArea, box) : box;
    // A person can scroll to all that a real scroller holds.
    clipArea = allowsScrolling(overflow) && shown.width > 2 && shown.height > 2 ? null : shown;
  }
  const fadedBy = opacity >= FAINTEST_OPACITY ? null : (outer.fadedBy ?? element);
  return opacity === outer.opacity && clipArea === outer.clipArea ? outer : { ...outer, opacity, fadedBy, clipArea };
}

/**
 * @param {Element} placed a positioned element, which escapes some of the boxes around it
 * @returns {Area | null}
 */
function clipAreaOf(placed) {
  const clippers = clippersOf(placed);
  const scroller = clippers.findIndex((clipper) => allowsScrolling(getComputedStyle(clipper).overflow));
  const boxes = clippers.slice(0, scroller < 0 ? undefined : scroller).map((clipper) => /** @type {Area} */ (clipper.getBoundingClientRect()));
  return boxes.length > 0 ? boxes.reduce(overlapOf) : null;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Backing} backing
 * @param {number} farRight beyond which a box is parked out of visibility
 * @returns {boolean} whether its text is clipped away, squashed, or where no scrolling reaches
 */
function isCutOff(element, style, { clipArea }, farRight) {
  const boxed = element.localName === 'slot' ? flatClosest(element, (outer) => getComputedStyle(outer).display !== 'contents') : null;
  if (boxed) return hasExtent(boxed.getBoundingClientRect()) && clipArea !== null && !hasExtent(overlapOf(boxed.getBoundingClientRect(), clipArea));
  const { x, y, width, height } = element.getBoundingClientRect();
  // Text may overflow a box without a size, and an indent moves it out of its box.
  const mayLieElsewhere = height < SMALLEST_READABLE_PX || width < 1 || (lookOf(element).display !== 'inline' && style.textIndent !== '0px');
  const box = mayLieElsewhere ? areaOfContents(element) : { x, y, width, height };
  // An editor scrolls its lines by script, behind a box that only cuts off.
  const isScrolledCode = clipArea && clipArea.height > 2 * box.height && isMonospace(style) && element.closest('[style*=top], [style*=translate]') !== null;
  if (isScrolledCode) return false;
  const shown = clipArea ? overlapOf(box, clipArea) : box;
  if (shown.width <= 1 || shown.height < SMALLEST_READABLE_PX) return true;
  const isBeforeStart = box.y + box.height <= 0 || box.x + box.width <= 0;
  if (!isBeforeStart && box.x < farRight) return false;
  const scrollers = [...clippersOf(element), pageScroller()];
  const [left, top] = [scrollers.reduce((sum, own) => sum + Math.abs(own.scrollLeft), 0), scrollers.reduce((sum, own) => sum + Math.abs(own.scrollTop), 0)];
  const isParked = isOutOfFlow(style) && Math.abs(box.x) >= farRight && scrollers.length === 1;
  const startsElsewhere = style.direction === 'rtl' || scrollers.some((own) => getComputedStyle(own).flexDirection.endsWith('reverse'));
  return isParked || (!startsElsewhere && (box.y + box.height + top <= 0 || box.x + box.width + left <= 0));
}

/**
 * @param {Element} element
 * @returns {Area}
 */
function areaOfContents(element) {
  const range = document.createRange();
  range.selectNodeContents(element);
  return range.getBoundingClientRect();
}

/**
 * @param {Element} fadedBy a transparent element
 * @returns {boolean} whether it may yet be shown: by a transition, under the pointer, or by a script as it is scrolled to
 */
function mayFadeIn(fadedBy) {
  const { transitionProperty, transitionDuration, animationName } = getComputedStyle(fadedBy);
  const fades = animationName !== 'none' || (/all|opacity/.test(transitionProperty) && /[1-9]/.test(transitionDuration));
  return fades || fadedBy.getBoundingClientRect().top >= innerHeight || fadedBy.querySelector('a[href], button') !== null;
}

/**
 * Whether something other than its ancestors' colour is painted behind the element, as a picture is behind a headline.
 * @param {Element} element
 * @param {Element} owner the ancestor whose background it seems to be on
 * @param {Colour} textColour
 * @returns {boolean}
 */
function liesOnSomethingElse(element, owner, textColour) {
  const box = element.getBoundingClientRect();
  /** @type {(style: CSSStyleDeclaration) => boolean} */
  const contrasts = ({ backgroundImage, backgroundColor }) => backgroundImage !== 'none' || !looksAlike(colourNamed(backgroundColor), textColour);
  const meets = (/** @type {Element} */ other) => overlapOf(other.getBoundingClientRect(), box).height > box.height / 2 && overlapOf(other.getBoundingClientRect(), box).width > 1;
  /** @type {(other: Element) => boolean} */
  const paints = (other) => meets(other) && (other.matches('canvas, img, svg, video') || contrasts(getComputedStyle(other)));
  for (let /** @type {Element | null} */ inner = element; inner; inner = inner === owner ? null : flatParent(inner)) {
    const own = inner;
    if (['::before', '::after'].map((pseudo) => getComputedStyle(own, pseudo)).some((style) => style.content !== 'none' && contrasts(style))) return true;
    const siblings = inner === owner ? [] : [...(inner.parentNode?.children ?? [])].filter((other) => other !== own && (meets(other) || other.clientHeight === 0));
    if (siblings.some((other) => [other, ...[...other.querySelectorAll('*')].slice(0, 50)].some(paints))) return true;
  }
  return false;
}

/**
 * @param {string} name a computed colour, in any colour space
 * @returns {Colour}
 */
function colourNamed(name) {
  let colour = coloursByName.get(name);
  if (!colour) {
    const [red, green, blue, alpha = 1] = /^rgba?\(/.test(name) ? (name.match(/[\d.]+/g) ?? []).map(Number) : paintedColour(name);
    coloursByName.set(name, (colour = [red, green, blue, alpha]));
  }
  return colour;
}

/**
 * @param {string} name
 * @returns {number[]}
 */
function paintedColour(name) {
  const pixel = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d'));
  pixel.fillStyle = name;
  pixel.fillRect(0, 0, 1, 1);
  const { data } = pixel.getImageData(0, 0, 1, 1);
  return [data[0], data[1], data[2], data[3] / 255];
}

/**
 * @param {Colour} over
 * @param {Colour} under
 * @returns {Colour}
 */
function blended(over, under) {
  const mix = (/** @type {number} */ channel) => over[channel] * over[3] + under[channel] * (1 - over[3]);
  return [mix(0), mix(1), mix(2), 1];
}

/**
 * @param {Colour} textColour
 * @param {Colour} background
 * @returns {boolean}
 */
function looksAlike(textColour, background) {
  return Math.max(Math.abs(textColour[0] - background[0]), Math.abs(textColour[1] - background[1]), Math.abs(textColour[2] - background[2])) * textColour[3] < FAINTEST_DIFFERENCE;
}
