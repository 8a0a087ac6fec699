/** HTMLElement, or a stand-in that lets a server which renders the page import the elements. */
export const BaseElement = globalThis.HTMLElement ?? class {};

/** The usual setting of Windows and macOS. */
export const DOUBLE_CLICK_MS = 500;
