/**
 * A browser sends a popup's first request before the popup can be given an intercept. So, in the page's own realm,
 * keep popups to forbidden sites from opening at all.
 * @template {{ host: string, port: number | null }[]} Rules
 * @param {{ allowed: Rules[], denied: Rules }} rules each list in `allowed` must cover a site
 */
(rules) => {
  /** @param {string | URL} address */
  const isForbidden = (address) => {
    const url = URL.parse(address, document.baseURI);
    if (!url || !/^https?:$/.test(url.protocol)) return false;
    const host = url.hostname.replace(/\.+$/, '');
    const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
    /** @param {Rules[number]} rule */
    const covers = (rule) => (host === rule.host || host.endsWith(`.${rule.host}`)) && (rule.port ?? port) === port;
    return rules.denied.some(covers) || !rules.allowed.every((list) => list.some(covers));
  };

  window.open = new Proxy(window.open, {
    apply: (open, self, words) => (isForbidden(words[0] ?? 'about:blank') ? null : Reflect.apply(open, self, words)),
  });

  // Where it stays in the tab, the intercept refuses it and the agent is told why.
  /** @param {string} target */
  const leavesTab = (target) => !/^(_self|_parent|_top|)$/i.test(target || document.querySelector('base')?.target || '');

  /** @param {MouseEvent} event */
  const stopLink = (event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement || node instanceof HTMLAreaElement);
    const modified = event.button === 1 || event.ctrlKey || event.metaKey || event.shiftKey;
    if (link && (modified || leavesTab(link.target)) && isForbidden(link.href)) event.preventDefault();
  };
  addEventListener('click', stopLink, true);
  addEventListener('auxclick', stopLink, true);

  /** @param {SubmitEvent} event */
  const stopForm = (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    /** @param {string} name */
    const attribute = (name) => event.submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? '';
    if (leavesTab(attribute('target')) && isForbidden(attribute('action'))) event.preventDefault();
  };
  addEventListener('submit', stopForm, true);
}
