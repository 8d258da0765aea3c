/**
 * Turns a blank tab into the page on which an Agent Window opens.
 * @param {string} json
 */
(json) => {
  /** @type {{ prefix: string, name: string | null, page: 'signedIn' | 'signedOut' | 'cover' }} */
  const { prefix, name, page } = JSON.parse(json);
  /**
   * @param {string} tag
   * @param {string} text
   * @param {string} style
   */
  const block = (tag, text, style) => Object.assign(document.createElement(tag), { textContent: text, style });

  document.title = `Agent Window ${prefix}`;
  document.documentElement.style = 'color-scheme: light dark; background: Canvas; font: 16px/1.5 system-ui, sans-serif';
  document.body.style = 'max-width: 34rem; margin: 18vh auto 0; padding: 0 1.5rem; overflow-wrap: anywhere';
  document.body.replaceChildren(
    block('h1', `Agent Window, session ${prefix}`, 'font-size: 1.75rem; margin: 0'),
    block('p', `An agent${name ? ` that calls itself “${name}”` : ''} works here, ${page === 'signedIn' ? 'with the sign-ins that you lend it' : 'without your sign-ins'}.`, ''),
    block('p', page === 'cover' ? 'Select one of its tabs to watch. While this one is selected, its clicks leave your keyboard alone.' : '', ''),
    block('p', 'It cannot see into your other tabs unless you lend them. Close this window to stop it.', 'opacity: .75'),
  );
}
