export const PLAYER_STYLES = `
  :host {
    display: block;
    container-type: inline-size;
    /* A container has no width of its own, and would vanish in a parent that shrinks to fit. */
    contain-intrinsic-inline-size: 40em;
    min-inline-size: 0;
    max-inline-size: 100%;
  }
  :host([hidden]), [hidden] { display: none !important; }
  * { box-sizing: border-box; }

  [part~=frame], [part~=dock] {
    --accent: var(--tts-accent, currentColor);
    --line: color-mix(in srgb, currentColor 20%, transparent);
  }
  [part~=frame] {
    display: grid;
    grid-template: "play heading controls" "play bar time" / auto minmax(0, 1fr) auto;
    align-items: center;
    column-gap: 1em;
    padding: 0.55em 0.9em 0.65em;
    border: 1px solid var(--line);
    border-radius: var(--tts-radius, 0.6em);
    font-size: min(1em, 18px);
    font-variant-numeric: lining-nums tabular-nums;
    line-height: 1.25;
    text-align: start;
    text-indent: 0;
  }

  button, select {
    appearance: none;
    margin: 0;
    padding: 0;
    border: 0;
    border-radius: 2em;
    background: none;
    color: inherit;
    font: inherit;
    cursor: pointer;
    touch-action: manipulation;
    -webkit-tap-highlight-color: transparent;
  }
  :focus-visible { outline: 2px solid; outline-offset: 2px; }
  :disabled { opacity: 0.35; cursor: default; }
  svg { display: block; margin: auto; overflow: visible; fill: currentColor; fill-rule: evenodd; }

  [part~=play] { grid-area: play; position: relative; inline-size: 3em; block-size: 3em; }
  :is([part~=play], [part~=dock-play]) svg { fill: var(--accent); }
  :host([state=loading]) :is([part~=play], [part~=dock-play])::after {
    content: "";
    position: absolute;
    inset: -0.3em;
    border: 2px solid var(--line);
    border-top-color: var(--accent);
    border-radius: 50%;
    /* The wait between two clips is too short to show. */
    animation: appear 0.2s 0.3s backwards, turn 0.9s linear infinite;
  }

  .heading { grid-area: heading; overflow-wrap: anywhere; }
  [part~=label] { display: block; overflow: hidden; font-weight: 600; text-overflow: ellipsis; white-space: nowrap; }
  [part~=status] { display: block; font-size: 0.875em; }
  :host(:is([state=error], [state=blocked])) [part~=label] { display: none; }

  .controls { grid-area: controls; display: flex; align-items: center; justify-content: end; }
  .controls button { inline-size: 2.25em; block-size: 2.25em; }
  [part~=forward] { margin-inline-end: 0.4em; }
  .controls svg { inline-size: 1.25em; }
  .controls svg:dir(rtl) { scale: -1 1; }
  [part~=speed] {
    inline-size: 4.1em;
    block-size: 2.1em;
    border: 1px solid var(--line);
    font-size: 0.8125em;
    font-weight: 600;
    text-align: center;
    text-align-last: center;
    direction: ltr;
  }
  option { background: Canvas; color: CanvasText; }
  [part~=time] { grid-area: time; justify-self: end; direction: ltr; font-size: 0.8125em; opacity: 0.8; white-space: nowrap; }

  [part~=bar] {
    --thumb: 0.8em;
    --filled: calc(var(--thumb) / 2 + var(--progress, 0) * (100% - var(--thumb)));
    grid-area: bar;
    appearance: none;
    inline-size: 100%;
    block-size: 1.5em;
    margin: 0;
    border-radius: 0.25em;
    background:
      linear-gradient(var(--accent) 0 0) left / var(--filled) 0.2em no-repeat,
      linear-gradient(var(--line) 0 0) left / 100% 0.2em no-repeat;
    color: inherit;
    font: inherit;
    cursor: pointer;
    touch-action: pan-y;
  }
  [part~=bar]:focus-visible { outline: none; }
  [part~=bar]:dir(rtl) { background-position: right; }
  [part~=bar]:disabled { cursor: default; }
  ${["::-webkit-slider-thumb", "::-moz-range-thumb"].map((thumb) => `
    [part~=bar]${thumb} {
      appearance: none;
      width: var(--thumb);
      height: var(--thumb);
      border: 0;
      border-radius: 50%;
      background: var(--accent);
      box-shadow: none;
    }
    [part~=bar]:focus-visible${thumb} { outline: 2px solid; outline-offset: 2px; }`).join("")}

  [part~=dock] {
    position: fixed;
    inset: auto;
    inset-block-end: max(12px, env(safe-area-inset-bottom));
    inset-inline-end: 12px;
    display: flex;
    align-items: center;
    gap: 2px;
    max-inline-size: min(30em, 100% - 24px);
    margin: 0;
    padding: 6px;
    overflow: visible;
    border: 1px solid color-mix(in srgb, currentColor 35%, transparent);
    border-radius: 28px;
    background: Canvas;
    color: CanvasText;
    box-shadow: 0 2px 12px rgb(0 0 0 / 0.18);
    font-size: 14px;
    line-height: 1.25;
    text-align: start;
  }
  [part~=dock] button { position: relative; flex: none; inline-size: 44px; block-size: 44px; }
  :is([part~=dock-show], [part~=dock-stop]) svg { inline-size: 22px; }
  [part~=dock-status]:not(:empty) { padding-inline: 1em 0.6em; }

  @container (width < 26em) {
    [part~=frame] {
      grid-template: "play heading heading" "bar bar bar" "time time controls" / auto minmax(0, 1fr) auto;
      column-gap: 0.75em;
      padding: 0.75em 0.8em 0.35em;
    }
    [part~=play] { inline-size: 2.75em; block-size: 2.75em; }
    [part~=label] { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; white-space: normal; }
    [part~=bar] { margin-block: 0.4em -0.2em; }
    [part~=time] { justify-self: start; }
    .controls button { inline-size: 2.75em; block-size: 2.5em; }
  }

  @media (hover) {
    .controls :enabled:hover, :is([part~=dock-show], [part~=dock-stop]):hover { background: color-mix(in srgb, currentColor 10%, transparent); }
    [part~=play]:hover svg { opacity: 0.85; }
  }
  @media (prefers-reduced-motion) { button::after { animation: appear 0.2s 0.3s backwards !important; } }
  @media (forced-colors) {
    [part~=bar] { forced-color-adjust: none; color: CanvasText; }
    :is([part~=play], [part~=dock-play]) svg { fill: ButtonText; }
  }
  @media print { :host { display: none; } }
  @keyframes appear { from { opacity: 0; } }
  @keyframes turn { to { rotate: 1turn; } }
`;
