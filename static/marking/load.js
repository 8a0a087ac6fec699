/** @import { Marker } from "./marker.js" */

/**
 * A Marker, once its code has come. Speech never waits for that, and goes on without it if it doesn't.
 * @param {ConstructorParameters<typeof Marker>} settings
 */
export async function loadMarker(...settings) {
  try {
    const { Marker } = await import("./marker.js");
    return new Marker(...settings);
  } catch (cause) {
    console.error("The code that marks the speech could not be loaded.", cause);
    return undefined;
  }
}
