const STYLES = `
  :host { display: inline-flex; flex-wrap: wrap; align-items: center; gap: 0.4em; vertical-align: middle; }
  /* Without !important, a page's display for a part would show it while it is hidden. */
  :host([hidden]), [hidden] { display: none !important; }
  button {
    display: inline-flex; align-items: center; justify-content: center; gap: 0.55em;
    min-width: 2.5em; min-height: 2.5em; padding: 0 1.05em; border-radius: 2em;
    border: 1px solid color-mix(in srgb, currentColor 30%, transparent);
    background: transparent; color: inherit; font: inherit; cursor: pointer;
    touch-action: manipulation;
  }
  button:hover { background: color-mix(in srgb, currentColor 8%, transparent); }
  button:focus-visible { outline: 2px solid; outline-offset: 2px; }
  [part~=stop] { padding: 0; }
  [part~=icon], [part~=stop]::before {
    content: ""; box-sizing: border-box; width: 0.75em; height: 0.75em;
    background: currentColor; forced-color-adjust: preserve-parent-color;
  }
  [part~=icon] { clip-path: polygon(8% 0, 100% 50%, 8% 100%); }
  :host([state=speaking]) [part~=icon] { clip-path: none; background: none; border: solid; border-width: 0 0.26em; }
  :host([state=loading]) [part~=icon] {
    clip-path: none; background: none; border: 2px solid; border-right-color: transparent; border-radius: 50%;
    animation: turn 0.9s linear infinite;
  }
  [part~=status] { font-size: 0.875em; }
  [part~=status]:empty, :host([state=blocked]) [part~=status] { position: absolute; clip-path: inset(50%); }
  @keyframes turn { to { rotate: 1turn; } }
  @media (prefers-reduced-motion) { [part~=icon] { animation: none !important; } }
`;

/** @param {ShadowRoot} root */
export function buildView(root) {
  /** @type {(tag: "button" | "span", name: string, parent: ParentNode) => HTMLElement} */
  function part(tag, name, parent) {
    const element = document.createElement(tag);
    element.part.add(name);
    parent.append(element);
    return element;
  }
  // A constructed sheet needs no inline style, which a strict CSP would refuse.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  root.adoptedStyleSheets = [sheet];
  const button = part("button", "button", root);
  part("span", "icon", button);
  const label = part("span", "label", button);
  const stop = part("button", "stop", root);
  const status = part("span", "status", root);
  status.setAttribute("role", "status");
  return { button, label, stop, status };
}
