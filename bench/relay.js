// The usual alternative to ticketsvc: Express issues JWTs, and each client gets a provider connection of its own.
import { createSecretKey, randomUUID, timingSafeEqual } from "node:crypto";
import { createSecureContext } from "node:tls";
import { decode } from "@msgpack/msgpack";
import express from "express";
import jwt from "jsonwebtoken";
import { WebSocket, WebSocketServer } from "ws";

const { PORT, SECRET, APP_KEY, PROVIDER_KEY, PROVIDER_WS_URL } = process.env;
const SUBPROTOCOL = "realtime.tts.msgpack.v1";
const PATH = "/v1/tts/live";
const TTL_SECONDS = 60;
const AUTH_MS = 5000;
const BACKLOG_BYTES = 1024 * 1024;

const secret = createSecretKey(Buffer.from(SECRET)); // given a string, jsonwebtoken parses a key on every call
const secureContext = createSecureContext();
const appCredential = Buffer.from(`Bearer ${APP_KEY}`);

function requireAppKey(request, response, next) {
  const given = Buffer.from(request.headers.authorization ?? "");
  if (given.length === appCredential.length && timingSafeEqual(given, appCredential)) next();
  else response.sendStatus(401);
}

function issueTicket(request, response) {
  const id = randomUUID();
  const ticket = jwt.sign({ sub: request.body.subject, jti: id }, secret, { expiresIn: TTL_SECONDS });
  response.status(201).json({ ticket, id, url: `ws://${request.headers.host}${PATH}`, expires_in: TTL_SECONDS });
}

function accept(client) {
  const deadline = setTimeout(() => client.close(1008), AUTH_MS);
  client.on("error", () => client.terminate());
  client.once("message", (frame) => {
    clearTimeout(deadline);
    try {
      jwt.verify(decode(frame).token, secret, { algorithms: ["HS256"] });
    } catch {
      return client.close(1008);
    }
    pipe(client);
  });
}

function pipe(client) {
  const provider = new WebSocket(PROVIDER_WS_URL, SUBPROTOCOL, {
    headers: { Authorization: `Bearer ${PROVIDER_KEY}` },
    perMessageDeflate: false,
    secureContext,
  });
  const early = [];
  client.on("message", (frame) => (provider.readyState === WebSocket.OPEN ? provider.send(frame) : early.push(frame)));
  provider.on("open", () => early.splice(0).forEach((frame) => provider.send(frame)));
  provider.on("message", (frame) => {
    if (client.bufferedAmount < BACKLOG_BYTES) return client.send(frame);
    provider.pause();
    client.send(frame, () => provider.resume());
  });
  provider.on("error", () => client.close(1011));
  provider.on("close", () => client.close(1000));
  client.on("close", () => provider.close(1000));
}

const server = express()
  .disable("etag")
  .disable("x-powered-by")
  .post("/v1/tickets", requireAppKey, express.json(), issueTicket)
  .listen(Number(PORT), "127.0.0.1");
server.keepAliveTimeout = 75_000;
new WebSocketServer({ server, path: PATH, perMessageDeflate: false, maxPayload: 64 * 1024 }).on("connection", accept);
