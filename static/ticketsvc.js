export { Speaker } from "./client/speaker.js";
