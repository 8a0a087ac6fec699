import { Speaker } from "/tts/static/ticketsvc.js";

// The server chooses what is said. The page's tickets are only for asking what is left.
export const speaker = new Speaker({
  getTicket: async ({ signal }) => (await fetch("/tts-ticket", { method: "POST", signal })).json(),
});

export async function showAllowance(element) {
  try {
    const { remaining, period } = await speaker.allowance();
    const when = period === "month" ? "this month" : "today";
    element.textContent = `${remaining.toLocaleString("en")} characters of speech left ${when}.`;
  } catch {
    element.textContent = "";
  }
}

/** An error's own message is for you, and not for your users. */
export function inPlainWords({ code, budget, period, renewsAt }) {
  if (code !== "quota_exceeded" || budget !== "subject") return "The answer can't be spoken. Try again later.";
  const renewal = renewsAt.toLocaleString("en", { dateStyle: "long", timeStyle: "short" });
  return `You have too little speech left ${period === "month" ? "this month" : "today"}. It renews on ${renewal}.`;
}
