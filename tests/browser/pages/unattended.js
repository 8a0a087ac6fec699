// For a browser that no driver controls: does the jobs that the test set, and posts what was rendered.
const { service, speaker, say, tap } = window;
const { Recording } = await import(`${service}/static/playground/recording.js`);
const { jobs } = await (await fetch("/settings")).json();

// A failing test shows how far the page got.
speaker.on("state", (state) => fetch(`/settings?${state}`));

for (const { text, format } of jobs) {
  const since = tap.contexts().at(-1)?.currentTime;
  const outcome = await say(text, { decoder: format && new Recording(format, text) });
  await tap.settle();
  const report = { outcome, samples: tap.rendered(since), rate: tap.contexts().at(-1).sampleRate };
  await fetch("/report", { method: "POST", body: JSON.stringify(report) });
}
