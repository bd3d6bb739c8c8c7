// A gateway client for the tests: `node client.mjs <openclaw folder> <url> <token>`.
// It reads one {method, params} a line, and prints one {result} or {error} for each.
// The result of chat.send is the event that ends the turn.

import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const TIMEOUT_MS = 120_000;

const [folder, url, token] = process.argv.slice(2);
const { GatewayClient } = await import(pathToFileURL(join(folder, "dist/plugin-sdk/gateway-runtime.js")));

const connected = Promise.withResolvers();
const turns = new Map();
const client = new GatewayClient({
  url,
  token,
  clientName: "cli",
  mode: "cli",
  role: "operator",
  scopes: ["operator.admin"],
  onHelloOk: connected.resolve,
  onConnectError: connected.reject,
  onEvent({ event, payload }) {
    if (event === "chat" && /^(final|error|aborted)$/.test(payload.state)) turns.get(payload.runId)?.resolve(payload);
  },
});
client.start();
await connected.promise;

async function perform({ method, params }) {
  if (method !== "chat.send") return client.request(method, params, { timeoutMs: TIMEOUT_MS });
  const [idempotencyKey, turn] = [crypto.randomUUID(), Promise.withResolvers()];
  turns.set(idempotencyKey, turn);
  setTimeout(turn.resolve, TIMEOUT_MS, { state: "unanswered" });
  await client.request(method, { ...params, idempotencyKey }, { timeoutMs: TIMEOUT_MS });
  return turn.promise;
}

for await (const line of createInterface({ input: process.stdin })) {
  const answer = await perform(JSON.parse(line)).then(
    (result) => ({ result }),
    (error) => ({ error: String(error) }),
  );
  console.log(`answer ${JSON.stringify(answer)}`);
}
process.exit();
