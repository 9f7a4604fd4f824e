/**
 * xterm.js styles itself with <style> elements and style attributes, which the page's policy forbids. The
 * policy does allow the CSS object model, so this sends both through that. It has to patch the page's own
 * document: xterm.js 6 ignores `documentOverride` for its scrollbar's styles.
 */
export function routeStylesThroughCssom(): void {
  const create = document.createElement.bind(document);
  document.createElement = (tag: string, options?: ElementCreationOptions): HTMLElement => {
    if (tag === "style") return adoptedSheet(create("template"));
    const made = create(tag, options);
    if (tag === "span") made.setAttribute = setAttribute;
    return made;
  };
}

function adoptedSheet(holder: HTMLElement): HTMLElement {
  const sheet = new CSSStyleSheet();
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  return Object.defineProperty(holder, "textContent", { set: (css: string) => sheet.replaceSync(css) });
}

function setAttribute(this: HTMLElement, name: string, value: string): void {
  if (name === "style") this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
}
