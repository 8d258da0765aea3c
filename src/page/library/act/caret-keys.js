// In a background window, Firefox delivers the keys that move the caret, and does not move it in an editor.

import { focusedControl } from './focus.js';

/** @type {Record<string, [direction: string, plain: string, withControl: string]>} */
const MOVES_BY_KEY = {
  ArrowLeft: ['left', 'character', 'word'],
  ArrowRight: ['right', 'character', 'word'],
  ArrowUp: ['backward', 'line', 'line'],
  ArrowDown: ['forward', 'line', 'line'],
  Home: ['backward', 'lineboundary', 'editor'],
  End: ['forward', 'lineboundary', 'editor'],
};

/** @returns {unknown[]} */
function selectionEnds() {
  const selection = getSelection();
  return [selection?.anchorNode, selection?.anchorOffset, selection?.focusNode, selection?.focusOffset];
}

/**
 * Call as a key goes down.
 * @param {KeyboardEvent} keydown
 * @returns {(() => void) | undefined} to be called as it comes up: moves the caret, unless the page or the browser has acted
 */
export function caretMoveFor(keydown) {
  const [editor, move, before] = [focusedControl(), MOVES_BY_KEY[keydown.key], selectionEnds()];
  if (!move || document.hasFocus() || !(editor instanceof HTMLElement) || !editor.isContentEditable || keydown.altKey || keydown.metaKey) return undefined;
  return () => {
    const selection = getSelection();
    if (!selection || keydown.defaultPrevented || selectionEnds().some((end, index) => end !== before[index])) return;
    const [direction, unit] = [move[0], move[keydown.ctrlKey ? 2 : 1]];
    if (unit === 'editor') selection[keydown.shiftKey ? 'extend' : 'collapse'](editor, direction === 'forward' ? editor.childNodes.length : 0);
    else if (unit === 'character' && !keydown.shiftKey && !selection.isCollapsed) selection[direction === 'left' ? 'collapseToStart' : 'collapseToEnd']();
    else selection.modify(keydown.shiftKey ? 'extend' : 'move', direction, unit);
  };
}
