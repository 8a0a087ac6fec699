import { config } from "../config.js";

/** @typedef {{ name: string, code: string }} SourceFile */

/** A file of bare samples doesn't say its rate, so the snippets ask for one. */
export const PCM_RATE = 44_100;

/** The command needs the server's own database, which a demo keeps to itself. The admin page always has it. */
export const HOW_TO_GET_A_KEY = config.hasAdminPage
  ? `Use the one that ticketsvc demo printed, or make one at ${config.baseUrl}/admin`
  : "To make one, run this with the server's settings: ticketsvc keys create my-app";

export const KEY_HELP = `Set APP_KEY to an app key of this server. ${HOW_TO_GET_A_KEY}`;
