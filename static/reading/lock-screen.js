/** @import { TtsPlayer } from "./tts-player.js" */

/**
 * There is none for seeking back or forward by seconds: iOS would show those in place of previous and next.
 * @type {Partial<Record<MediaSessionAction, (player: TtsPlayer, details: MediaSessionActionDetails) => void>>}
 */
const ACTIONS = {
  play: (player) => player.play(),
  pause: (player) => player.pause(),
  stop: (player) => player.stop(),
  previoustrack: (player) => player.back(),
  nexttrack: (player) => player.forward(),
  seekto: (player, { seekTime }) => player.jump((seekTime ?? 0) - player.currentTime),
};

/** Gives the lock screen and the media keys to a player, or back to the page. @param {TtsPlayer | undefined} player */
export function handLockScreenTo(player) {
  const session = navigator.mediaSession;
  if (!session) return;
  for (const [name, act] of Object.entries(ACTIONS)) {
    session.setActionHandler(/** @type {MediaSessionAction} */ (name), player ? (details) => act(player, details) : null);
  }
  session.metadata = null;
  session.playbackState = "none";
  session.setPositionState();
}

/** Shows the whole reading's time, where the browser would show one clip's. @param {TtsPlayer} player @param {string} title */
export function updateLockScreen(player, title) {
  const session = navigator.mediaSession;
  if (!session) return;
  if (session.metadata?.title !== title) {
    const src = player.getAttribute("artwork");
    session.metadata = new MediaMetadata({ title, artist: player.getAttribute("artist") ?? "", artwork: src ? [{ src }] : [] });
  }
  const { state, duration, currentTime, playbackRate } = player;
  session.playbackState = state === "speaking" || state === "loading" ? "playing" : "paused";
  session.setPositionState({ duration, playbackRate, position: Math.min(currentTime, duration) });
}
