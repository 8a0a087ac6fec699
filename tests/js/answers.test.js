// What speak() takes for the text of each kind of input. The streams are made or parsed by the vendors' own libraries.
import assert from "node:assert/strict";
import { test } from "node:test";

import Anthropic from "@anthropic-ai/sdk";
import { streamText } from "ai";
import OpenAI from "openai";

import { answerText } from "../../static/client/input/answer.js";
import { property } from "./random.js";

const ANSWER = "Let me look 😀.\n\nIt is 晴れ.";

const chatChunk = (delta) => ({ id: "1", object: "chat.completion.chunk", choices: [{ index: 0, delta }] });
const OPENAI_CHAT = [
  { choices: [], prompt_filter_results: [] },
  chatChunk({ role: "assistant", content: null, reasoning_content: "Hidden." }),
  chatChunk({ content: "Let me " }),
  { choices: [{ index: 1, delta: { content: "Another choice." } }] },
  chatChunk({ content: "look 😀." }),
  chatChunk({ tool_calls: [{ index: 0, function: { name: "weather", arguments: '{"city":"Hidden"}' } }] }),
  chatChunk({ content: [{ type: "thinking", thinking: "Hidden." }, { type: "text", text: "It is 晴れ." }] }),
  { choices: [], usage: { total_tokens: 9 } },
];

const OPENAI_RESPONSES = [
  { type: "response.created", response: {} },
  { type: "response.reasoning_summary_text.delta", delta: "Hidden." },
  { type: "response.output_item.done", item: { type: "reasoning" } },
  { type: "response.output_text.delta", delta: "Let me look 😀." },
  { type: "response.output_text.done", text: "Let me look 😀." },
  { type: "response.output_item.done", item: { type: "message" } },
  { type: "response.function_call_arguments.delta", delta: '{"city":"Hidden"}' },
  { type: "response.output_text.delta", delta: "It is 晴れ." },
  { type: "response.completed", response: { output: [{ type: "message", content: [{ type: "output_text", text: ANSWER }] }] } },
];

const block = (content_block, delta) => [
  { type: "content_block_start", index: 0, content_block },
  { type: "content_block_delta", index: 0, delta },
  { type: "content_block_stop", index: 0 },
];
const textBlock = (text) => block({ type: "text", text: "" }, { type: "text_delta", text });
const ANTHROPIC = [
  { type: "message_start", message: { content: [] } },
  ...block({ type: "thinking", thinking: "" }, { type: "thinking_delta", thinking: "Hidden." }),
  { type: "ping" },
  ...textBlock("Let me look 😀."),
  ...block({ type: "server_tool_use" }, { type: "input_json_delta", partial_json: '{"city":"Hidden"}' }),
  ...textBlock("It is "),
  { type: "a_kind_added_later", text: "Hidden." },
  ...textBlock("晴れ."),
  { type: "message_stop" },
];

const candidate = (...parts) => ({ candidates: [{ content: { role: "model", parts } }], usageMetadata: {} });
const GEMINI = [
  { usageMetadata: { promptTokenCount: 9 } },
  candidate({ text: "Hidden.", thought: true }, { text: "Let me " }),
  { candidates: [{ index: 1, content: { parts: [{ text: "Another choice." }] } }] },
  candidate({ text: "look 😀." }, { functionCall: { name: "weather", args: { city: "Hidden" } } }, { text: "It is " }),
  candidate({ thoughtSignature: "Hidden" }, { text: "晴れ." }),
  { candidates: [{ finishReason: "STOP" }] },
];

const step = (type, delta) => [
  { event_type: "step.start", step: { type } },
  { event_type: "step.delta", delta },
  { event_type: "step.stop" },
];
const GEMINI_INTERACTION = [
  { event_type: "interaction.created", interaction: {} },
  ...step("thought", { type: "thought_summary", content: { type: "text", text: "Hidden." } }),
  ...step("model_output", { type: "text", text: "Let me look 😀." }),
  ...step("function_call", { type: "arguments_delta", arguments: '{"city":"Hidden"}' }),
  ...step("model_output", { type: "text", text: "It is 晴れ." }),
  { event_type: "interaction.completed", interaction: {} },
];
const GEMINI_LIST = `[${GEMINI.map((chunk) => JSON.stringify(chunk, null, 2)).join("\n,\n")}\n]`;

const DATA_STREAM = 'f:{"messageId":"1"}\ng:"Hidden."\n0:"Let me look 😀."\n9:{"toolName":"x"}\ne:{}\n0:"It is 晴れ."\nd:{}\n';

const event = (chunk) => `${chunk.type ? `event: ${chunk.type}\n` : ""}data: ${JSON.stringify(chunk)}\n\n`;
const events = (chunks) => chunks.map(event).join("");
const labelled = (body, type) => new Response(body, { headers: { "Content-Type": type } });
const answering = (chunks) => ({ apiKey: "unused", fetch: async () => labelled(events(chunks), "text/event-stream") });

async function* streamOf(items) {
  yield* items;
}

async function textOf(input, signal = new AbortController().signal) {
  let text = "";
  for await (const fragment of answerText(await input, signal)) text += fragment;
  return text;
}

function aiSdkResult() {
  const parts = [
    { type: "reasoning-start", id: "r" },
    { type: "reasoning-delta", id: "r", delta: "Hidden." },
    { type: "reasoning-end", id: "r" },
    { type: "text-start", id: "t" },
    { type: "text-delta", id: "t", delta: ANSWER },
    { type: "text-end", id: "t" },
    { type: "finish", finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} } },
  ];
  const doStream = async () => ({ stream: ReadableStream.from(parts) });
  return streamText({ model: { specificationVersion: "v3", provider: "test", modelId: "test", supportedUrls: {}, doStream }, prompt: "?" });
}

const openAiChat = () => new OpenAI(answering(OPENAI_CHAT)).chat.completions.create({ stream: true });
const INPUTS = {
  "a promise of a response": async () => new Response(ANSWER),
  "OpenAI's chat chunks": openAiChat,
  "OpenAI's chunks as JSON lines": async () => (await openAiChat()).toReadableStream(),
  "OpenAI's response events": () => new OpenAI(answering(OPENAI_RESPONSES)).responses.create({ stream: true }),
  "Anthropic's events": () => new Anthropic(answering(ANTHROPIC)).messages.create({ stream: true, max_tokens: 9 }),
  "the AI SDK's full stream": () => aiSdkResult().fullStream,
  "the AI SDK's text stream": () => aiSdkResult().textStream,
  "the AI SDK's message stream": () => aiSdkResult().toUIMessageStream(),
  "the AI SDK's response": () => aiSdkResult().toUIMessageStreamResponse(),
  "the body of that response": () => aiSdkResult().toUIMessageStreamResponse().body,
  "Gemini's chunks": () => streamOf(GEMINI),
  "Gemini's interaction events": () => streamOf(GEMINI_INTERACTION),
  "Gemini's list on one line": () => Response.json(GEMINI),
  "a mislabelled event stream": () => labelled(events(ANTHROPIC), "text/plain"),
  "a whole completion": () => new Response(JSON.stringify({ choices: [{ message: { content: ANSWER } }] }, null, 2)),
  "a whole message": () => Response.json({ type: "message", content: [{ type: "thinking" }, { type: "text", text: ANSWER }] }),
  "a whole response": () => Response.json({ object: "response", error: null, ...OPENAI_RESPONSES.at(-1).response }),
};
for (const [name, input] of Object.entries(INPUTS)) {
  test(`only the answer is read from ${name}`, async () => assert.equal(await textOf(input()), ANSWER));
}

property("a body gives the same text however it is cut, and whatever its line ends", async (random) => {
  const preamble = random.pick(["", "\n", ": keep-alive\n\n", ":ok\n\n", ":ping 12:00:01\n\n", "retry: 500\n\n", "event: ping\ndata: 12:00\n\n"]);
  const stream = preamble + events(random.pick([OPENAI_CHAT, OPENAI_RESPONSES, ANTHROPIC, GEMINI])) + random.pick(["", "data: [DONE]"]);
  const lines = random.pick([stream, stream.replaceAll("data: ", "data:"), stream.trimEnd(), DATA_STREAM, GEMINI_LIST]);
  const body = lines.replaceAll("\n", random.pick(["\n", "\r\n", "\r"]));
  const whole = random.pick([body, new TextEncoder().encode(random.pick(["", "\ufeff"]) + body)]);
  assert.equal(await textOf(streamOf(random.cut(whole, random.pick([2, 40])))), ANSWER);
});

property("text that only begins like a framing stays text", async (random) => {
  const start = random.pick([":) ", ":D\t", ":wave: ", "id: 7\n", "event: party\n\n", "data ", "a: ", "0: ", "{name} ", "[1] ", "\n\n", "d", "Data: "]);
  const text = start + random.pick(["", "Hello.\n\n", "Hello.\ndata: 4\n\n"]);
  assert.equal(await textOf(streamOf(random.cut(text, 3))), text);
});

test("a line of text that looks like an event stream's comment is not lost", async () => {
  assert.equal(await textOf(new Response(":D Hello.\n")), ":D Hello.\n");
});

test("text is passed on before its line ends", async () => {
  const stream = new ReadableStream({ start: (controller) => controller.enqueue("Hello there.") });
  assert.equal((await answerText(stream, new AbortController().signal).next()).value, "Hello there.");
});

const FAILURES = {
  "an unknown event stream": () => new Response(events([{ token: "Hello." }])).body,
  "an event stream of bare text": () => labelled("data: Hello.\n\n", "text/event-stream"),
  "an event stream of JSON strings": () => new Response('data: "Hello."\n\n'),
  "a stream that only begins like a known one": () => streamOf([{ type: "start" }, { type: "token", text: "Hello." }]),
  "unknown JSON": () => Response.json({ answer: "Hello." }),
  "a list in JSON": () => Response.json([{ answer: "Hello." }]),
  "a string in JSON": () => Response.json("Hello.\n"),
  "a list of strings in JSON": () => Response.json(["Hello."]),
  "an error page": () => new Response("Bad Gateway", { status: 502 }),
  "OpenAI's error": () => new Response(events([{ error: { message: "Overloaded." } }])),
  "Anthropic's error": () => new Response(events([ANTHROPIC[0], { type: "error", error: {} }])),
  "Gemini's blocked prompt": () => new Response(events([{ promptFeedback: { blockReason: "SAFETY" } }])),
  "Gemini's error": () => streamOf([GEMINI_INTERACTION[0], { event_type: "error", error: { code: "overloaded" } }]),
  "an error event": () => new Response(`${event(ANTHROPIC[0])}event: error\ndata: Overloaded\n\n`),
  "the data stream's error": () => new Response('3:"Overloaded."\n'),
};
for (const [name, input] of Object.entries(FAILURES)) {
  test(`${name} is an error, and never speech`, async () => {
    const fragments = [];
    await assert.rejects(async () => {
      for await (const fragment of answerText(input(), new AbortController().signal)) fragments.push(fragment);
    }, { code: "input_failed" });
    assert.equal(fragments.join(""), "");
  });
}

test("a response that comes after the speech was stopped is cancelled", async () => {
  let isCancelled = false;
  const response = new Response(new ReadableStream({ cancel: () => void (isCancelled = true) }));
  assert.equal(await textOf(Promise.resolve(response), AbortSignal.abort()), "");
  assert.ok(isCancelled);
});
