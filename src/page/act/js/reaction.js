// Waiting for what a page does about an edit. Frameworks put a value right in a later task, or in the next frame.

/**
 * Call it as the edit begins. Resolves after the next frame, or sooner if the page has changed no element and has asked
 * for no frame or timer, since nothing of its own is then waiting for that frame.
 * @param {Element} field
 * @returns {Promise<void>}
 */
async function pagesReaction(field) {
  // What happens in a shadow root, or in the page around a frame, would go unseen.
  if (field.getRootNode() !== document || window !== top) return nextFrame();
  let changed = false;
  const changes = new MutationObserver(() => (changed = true));
  changes.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  const drawn = nextFrame();
  // One task for the page's listeners to post a message, and one for the answer to that.
  await nextTask();
  await nextTask();
  changes.disconnect();
  if (changed || pageAwaitsCallback()) await drawn;
}
