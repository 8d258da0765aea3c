/**
 * A document as it looks now, as HTML that needs no script, and none of its site's cookies where it can be helped.
 * @param {Document} source
 * @returns {string}
 */
(source) => {
  const MOST_PIXELS_INLINED = 8e6;
  const inert = document.implementation.createHTMLDocument('');

  /** @param {CSSStyleSheet} sheet */
  const styleOf = (sheet) => {
    /** @type {(sheet: CSSStyleSheet) => string} */
    const textOf = ({ cssRules, href }) =>
      Array.from(cssRules, ({ cssText }) => cssText)
        .join('\n')
        .replace(/url\("([^"#][^"]*)"\)/g, (whole, address) => (href ? `url("${URL.parse(address, href)}")` : whole));
    const style = inert.createElement('style');
    style.media = sheet.media.mediaText;
    style.textContent = sheet.disabled ? '' : textOf(sheet).replaceAll('</', '<\\/');
    return style;
  };

  /** @param {HTMLImageElement | HTMLCanvasElement} picture */
  const pixelsOf = (picture) => {
    if ('toDataURL' in picture) return picture.toDataURL();
    const { naturalWidth: width, naturalHeight: height, currentSrc } = picture;
    if (!width || width * height > MOST_PIXELS_INLINED || /^data:|\.svg\b/.test(currentSrc)) return currentSrc || picture.src;
    const canvas = Object.assign(document.createElement('canvas'), { width, height });
    canvas.getContext('2d')?.drawImage(picture, 0, 0, width, height);
    return canvas.toDataURL();
  };

  /**
   * @param {any} element
   * @returns {Element} a copy without children, which holds what the markup does not
   */
  const standInFor = (element) => {
    const name = element.localName;
    const copy = inert.importNode(element, false);
    try {
      if (element.sheet) return styleOf(element.sheet);
      if (name === 'canvas' || name === 'img') {
        const image = Object.assign(inert.createElement('img'), { src: pixelsOf(element) });
        for (const { name, value } of element.attributes) if (!['src', 'srcset', 'loading'].includes(name)) image.setAttribute(name, value);
        return image;
      }
    } catch {
      // Another origin's sheet or picture cannot be read, so it keeps its address.
    }
    if (name === 'iframe') copy.srcdoc = element.contentDocument ? htmlOf(element.contentDocument) : '';
    if (name === 'input') copy.setAttribute('value', ['password', 'hidden'].includes(element.type) ? '' : element.value);
    if (name === 'input') copy.toggleAttribute('checked', element.checked);
    if (name === 'option') copy.toggleAttribute('selected', element.selected);
    if (name === 'textarea') copy.textContent = element.value;
    return copy;
  };

  /** @type {(parent: Node) => Node[]} */
  const copiesIn = (parent) =>
    Array.from(parent.childNodes).flatMap((/** @type {any} */ node) => {
      if (node.nodeType === Node.TEXT_NODE) return inert.importNode(node);
      if (node.nodeType !== Node.ELEMENT_NODE || node.matches('script, noscript, template, base, meta[http-equiv], picture > source')) return [];
      const copy = standInFor(node);
      if (node.shadowRoot) {
        const root = inert.createElement('template');
        root.setAttribute('shadowrootmode', 'open');
        root.content.append(...copiesIn(node.shadowRoot), ...Array.from(node.shadowRoot.adoptedStyleSheets, styleOf));
        copy.append(root);
      }
      if (!node.matches('style, textarea, canvas, iframe')) for (const child of copiesIn(node)) copy.append(child);
      return copy;
    });

  /** @type {(page: Document) => string} */
  const htmlOf = (page) => {
    const base = Object.assign(inert.createElement('base'), { href: page.baseURI });
    const parts = /** @type {Element[]} */ ([base, ...copiesIn(page), ...Array.from(page.adoptedStyleSheets, styleOf)]);
    return (page.compatMode === 'CSS1Compat' ? '<!doctype html>' : '') + parts.map((part) => part.outerHTML).join('');
  };
  return htmlOf(source);
}
