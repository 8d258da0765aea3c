// What the guard expects of keys.

const MODIFIER_KEYS = ['Alt', 'Control', 'Meta', 'Shift'];

/**
 * A listener may move the focus, and the browser would then put the text where the focus is.
 * @param {Event} event
 * @param {Element} element
 * @param {Guard} guard
 */
function stopIfFocusMoves(event, element, guard) {
  if (event.type === 'keydown') return;
  afterPageListeners(event, () => {
    if (event.defaultPrevented || holdsFocus(element)) return;
    event.preventDefault();
    guard.stop(new Refusal('focus_lost', `the page moved the focus from ${describe(element)} as the text arrived`));
  });
}

/**
 * @param {Element | null} element without one, keys follow the focus
 * @param {string[]} keys in the order in which they go down
 * @returns {Watch}
 */
function keysWatch(element, keys) {
  let arrived = 0;
  let ours = false;
  return {
    owns(event) {
      if (event instanceof KeyboardEvent && event.type === 'keydown') {
        ours = event.key.toLowerCase() === keys[arrived]?.toLowerCase() || latestGuard?.stopped != null;
      }
      return ours && !(event instanceof MouseEvent);
    },
    judge(event, guard) {
      if (event instanceof ClipboardEvent) {
        throw new Refusal('clipboard_refused', `the keys would have used the person's clipboard (${event.type})`);
      }
      // Tab moves the focus between its keydown and its keyup.
      if (event.type === 'keyup') return announceFocus();
      if (!['keydown', 'keypress', 'beforeinput', 'textInput'].includes(event.type)) return;
      if (element && event.type !== 'keydown' && !holdsFocus(element)) {
        // The keydown has moved the focus, and that is all that a key such as Enter is to do.
        if (keys[arrived - 1].length > 2) return swallow(event);
        arrived -= 1;
      }
      if (element) requireFocus(element);
      if (element && event.type !== 'keypress') stopIfFocusMoves(event, element, guard);
      if (event.type !== 'keydown') return;
      if (!MODIFIER_KEYS.includes(keys[arrived]) || arrived === keys.length - 1) {
        guard.advance(arrived === keys.length - 1 ? 'done' : 'begun');
      }
      arrived += 1;
    },
    conclude: () => ({ arrived }),
  };
}

/** @param {HTMLElement} field */
function putCaretAtEnd(field) {
  if (isTextField(field)) {
    const { value } = field;
    if (field.selectionStart !== null) field.setSelectionRange(value.length, value.length);
    // In the other types, only a new value moves the caret.
    else if (value && !PICKED_INPUTS.has(field.type)) for (const next of ['', value]) field.value = next;
  } else if (field.isContentEditable) {
    getSelection()?.selectAllChildren(field);
    getSelection()?.collapseToEnd();
  }
}

expose({
  /**
   * @param {{ handle: Handle, focus: 'take' | 'keep' | 'follow', keys: string, types: boolean, conditions: Condition[] }} args
   *   `focus`: whether to put it in the element, to require it to be there still, or to let the keys go where it is
   */
  guardKeys({ handle, focus, keys, types, conditions }) {
    const element = focus === 'follow' ? null : focusTargetOf(elementOf(handle));
    conditions.forEach(requireCondition);
    if (element && types) requireWritable(element);
    if (element && focus === 'take') {
      const hadFocus = holdsFocus(element);
      takeFocus(element);
      if (!hadFocus) putCaretAtEnd(element);
    }
    announceFocus();
    if (element) requireFocus(element);
    return postGuard(keysWatch(element, keys.split('\x1f')), []).id;
  },

  /**
   * What a field holds after typing. With `typed`, that must be in it.
   * @param {{ handle: Handle, typed: string | null }} args
   */
  async readTyped({ handle, typed }) {
    const field = focusTargetOf(elementOf(handle));
    if (!isTextField(field) && !field.isContentEditable) return null;
    await nextFrame();
    const held = heldValueOf(field);
    /** @type {(text: string) => string} */
    const bare = (text) => text.replace(/^[\d\s()+-]+$/.test(typed ?? '') ? MASK_CHARACTERS : /\s/g, '');
    const segmented = isTextField(field) && PICKED_INPUTS.has(field.type);
    if (typed !== null && !segmented && !bare(held).includes(bare(typed)) && !keepsContent(typed, held)) {
      throw valueMismatch(field, typed);
    }
    return shownValueOf(field, held);
  },
});
