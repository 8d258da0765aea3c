// `npm run bundle` has every module use these constants in place of the globals of the same names. Looking a global up
// costs as much as a call into the DOM, and a snapshot does so several times for each element.

export const {
  Array, Boolean, getComputedStyle, HTMLInputElement, HTMLMeterElement, HTMLProgressElement, HTMLSelectElement, HTMLSlotElement,
  HTMLTextAreaElement, Map, Math, Node, Number, Object, parseFloat, Set, ShadowRoot, SVGElement,
} = globalThis;
