// Runs in the page's own realm, for one upload: a page may open the picker of an input that is in no document,
// where no listener could stop it. Gives that input, or null when the time is up.
(/** @type {string} */ timeoutMs) =>
  new Promise((resolve) => {
    const inputs = HTMLInputElement.prototype;
    const over = new AbortController();
    /** @param {HTMLInputElement | null} input */
    const finish = (input) => {
      over.abort();
      // The timer keeps an input that the page has let go of alive until it has its files.
      setTimeout(() => input, 60_000);
      resolve(input);
    };
    for (const name of /** @type {const} */ (['click', 'showPicker'])) {
      const own = Object.getOwnPropertyDescriptor(inputs, name);
      const original = inputs[name];
      inputs[name] = /** @this {HTMLInputElement} */ function () {
        if (this.type === 'file') finish(this);
        else original.call(this);
      };
      over.signal.addEventListener('abort', () => (own ? Object.defineProperty(inputs, name, own) : Reflect.deleteProperty(inputs, name)));
    }
    /** @param {Event} event */
    const onClick = (event) => {
      const [origin] = event.composedPath();
      if (!(origin instanceof HTMLInputElement) || origin.type !== 'file') return;
      event.preventDefault();
      finish(origin);
    };
    addEventListener('click', onClick, { capture: true, signal: over.signal });
    setTimeout(() => finish(null), Number(timeoutMs));
  });
