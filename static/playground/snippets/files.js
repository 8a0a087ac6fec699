import { config } from "../config.js";

/** @typedef {{ name: string, code: string }} SourceFile */

/** A file of bare samples doesn't say its rate, so the snippets ask for one. */
export const PCM_RATE = 44_100;

const OF_A_DEMO = config.mode === "public" ? " A demo also prints one when it starts." : "";

/** The command needs the server's own database, which a demo keeps to itself. The admin page always has it. */
export const HOW_TO_GET_A_KEY = config.hasAdminPage
  ? `The page ${config.baseUrl}/admin makes them.${OF_A_DEMO}`
  : "To make one, run this with the server's settings: ticketsvc keys create my-app";

export const KEY_HELP = `Set APP_KEY to an app key of this server. ${HOW_TO_GET_A_KEY}`;
