// Run by test_adapter.py, which names the stand-in for Python in $STAND_IN.

import assert from "node:assert/strict";
import { AsyncLocalStorage, AsyncResource } from "node:async_hooks";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { GUIDANCE } from "../../plugin/openclaw/surface.js";
import { eventually, load } from "./host.mjs";

const SESSION = { agentId: "main", sessionKey: "agent:main:main", sessionId: "s1" };
const TELEGRAM_TURN = { ...SESSION, trigger: "user", channel: "telegram", senderId: "1", chatId: "1" };
const WEB_TURN = { ...TELEGRAM_TURN, channel: "webchat" };

async function running(t, options) {
  const host = await load(options);
  await host.start();
  t.after(host.stop);
  return host;
}

function assertGone(pid) {
  assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });
}

test("hooks of every copy reach the one child, without waiting and without any text", async (t) => {
  const host = await running(t);
  const returned = host.hook("llm_output", { assistantTexts: ["private"], contextTokenBudget: 9000 }, SESSION);

  assert.equal(returned, undefined);
  assert.deepEqual((await host.child()).events, [
    { hook: "llm_output", agent: "main", sessionId: "s1", sessionKey: "agent:main:main", contextWindow: 9000 },
  ]);
});

test("the child gets no credentials and no settings of others", async (t) => {
  const models = { providers: { auth: { apiKey: "k", headers: { a: "k" }, models: [{ id: "m", maxTokens: 5 }] } } };
  const host = await running(t, { config: { models, gateway: { auth: { token: "k" } } } });
  const { config } = (await host.child()).greeting;

  assert.deepEqual(config.models, { providers: { auth: { models: [{ id: "m", maxTokens: 5 }] } } });
  assert.deepEqual(Object.keys(config), ["agents", "models", "plugins"]);
  assert.deepEqual(Object.keys(config.plugins.entries), ["memflush"]);
});

test("a tool call says whether a person began its turn", async (t) => {
  const host = await running(t);
  const turns = [{}, { trigger: "heartbeat" }, { inputProvenance: { kind: "inter_session" } }, {}];
  const said = [];
  for (const [number, turn] of turns.entries()) {
    await host.hook("before_prompt_build", { prompt: "tea" }, { ...WEB_TURN, ...turn, runId: `r${number}` });
    const { content } = await host.tool("memflush_change", {}, SESSION);
    said.push(JSON.parse(content[0].text).request.ownTurn);
  }
  assert.deepEqual(said, [true, undefined, undefined, true]);
});

test("a tool call says who is asking", async (t) => {
  const host = await running(t);
  const sender = { requesterSenderId: "2", senderIsOwner: false };
  const context = { ...SESSION, ...sender, messageChannel: "telegram", deliveryContext: { to: "telegram:-5" } };
  const { content } = await host.tool("memflush_search", { query: "port" }, context);

  assert.deepEqual(JSON.parse(content[0].text).request, {
    name: "memflush_search",
    args: { query: "port" },
    caller: {
      agent: "main",
      sessionKey: "agent:main:main",
      sessionId: "s1",
      channel: "telegram",
      address: "telegram:-5",
      senderId: "2",
      isOwner: false,
    },
  });
});

test("after a crash a new child gets the events that it missed, and the same start time", async (t) => {
  const host = await running(t);
  const before = await host.child();

  assert.match(await host.command("crash"), /exited with status 3/);
  await eventually(() => host.logged("warn").some((line) => line.includes("Starting it again")));
  host.hook("before_compaction", {}, SESSION);
  const after = await eventually(host.child);

  assert.notEqual(after.pid, before.pid);
  assert.equal(after.events[0].hook, "before_compaction");
  assert.equal(after.greeting.started, before.greeting.started);
});

test("the pause doubles while the child keeps crashing", async (t) => {
  const host = await running(t);
  for (const least of [1000, 2000]) {
    await host.command("crash");
    const crashed = performance.now();
    await eventually(host.child);
    assert.ok(performance.now() - crashed > least - 50);
  }
});

test("completions run in the async context of the service, also after a restart", async (t) => {
  const scope = new AsyncLocalStorage();
  const complete = async () => ({ scope: scope.getStore() });
  const host = await scope.run("service", running, t, { complete });

  await scope.run("hook", host.command, "crash");
  await scope.run("hook", eventually, host.child);

  assert.deepEqual(JSON.parse(await scope.run("hook", host.command, "complete")).result, { scope: "service" });
});

test("completions leave the context of a reload, where the host has one that lasts", async (t) => {
  const root = Symbol.for("openclaw.detachedAsyncContext");
  globalThis[root] = new AsyncResource("root");
  t.after(() => delete globalThis[root]);
  const scope = new AsyncLocalStorage();
  const host = await load({ complete: async () => ({ scope: scope.getStore() ?? "none" }) });
  await scope.run("reload", host.start);
  t.after(host.stop);

  assert.deepEqual(JSON.parse(await host.command("complete")).result, { scope: "none" });
});

test("a completion is aborted at its timeout, and the host's error keeps its code", async (t) => {
  const complete = async ({ signal }) => {
    await once(signal, "abort");
    throw Object.assign(new Error("aborted"), { code: "LLM_COMPLETION_ABORTED" });
  };
  const host = await running(t, { complete });
  const { error } = JSON.parse(await host.command("complete"));

  assert.deepEqual([error.message, error.data.code], ["aborted", "LLM_COMPLETION_ABORTED"]);
});

test("a provider's error is taken out of the host's wrappers", async (t) => {
  const cause = { status: 429, message: "429 No quota", code: "insufficient_quota" };
  const complete = () => Promise.reject(new Error("outer", { cause: new Error("inner", { cause }) }));
  const host = await running(t, { complete });

  assert.deepEqual(JSON.parse(await host.command("complete")).error.data.cause, cause);
});

test("a model that a CLI or a harness runs gets no direct call", async (t) => {
  const agents = { defaults: { models: { "anthropic/opus": { agentRuntime: { id: "claude-cli" } } } } };
  const host = await running(t, { config: { agents }, complete: async () => "called" });
  const outcome = async (params) => {
    const { result, error } = JSON.parse(await host.command(`complete${JSON.stringify(params)}`));
    return result ?? error.message;
  };

  assert.match(await outcome({ model: "anthropic/opus" }), /runs on claude-cli/);
  assert.match(await outcome({ model: "google-gemini-cli/pro" }), /runs on google-gemini-cli/);
  assert.equal(await outcome({}), "called");
  host.hook("llm_output", { provider: "acme", model: "one", harnessId: "codex" }, SESSION);
  assert.match(await outcome({}), /runs on codex/);
  assert.equal(await outcome({ execution: { mode: "isolated-agent-runtime" } }), "called");
});

test("the end of each compaction by a CLI is forwarded once, also after a reload", async (t) => {
  const host = await running(t);
  await host.start();
  await host.hook("before_prompt_build", { prompt: "tea" }, { ...WEB_TURN, runId: "r1" });
  for (const data of [
    { phase: "start", backend: "claude-cli" },
    { phase: "end", completed: false, backend: "claude-cli" },
    { phase: "end", completed: true, backend: "codex-app-server" },
    { phase: "end", completed: true, backend: "claude-cli" },
  ]) {
    host.emit({ runId: "r1", stream: "compaction", data });
  }
  const data = { phase: "end", completed: true, backend: "claude-cli" };
  host.emit({ runId: "s1:native-compact", stream: "compaction", data });

  const event = { hook: "native_compaction", agent: "main", sessionKey: "agent:main:main", sessionId: "s1" };
  assert.deepEqual((await host.child()).events, [event, event]);
});

test("stray output goes to the log, and a line separator in a message does not split it", async (t) => {
  const host = await running(t);
  await host.child();

  assert.equal(JSON.parse(await host.command("babble")).separator, "a\u2028b");
  await eventually(() => host.log.length === 2);
  assert.deepEqual(host.log.toSorted(), ["error memflush: from stderr", "warn memflush: not JSON"]);
});

for (const [fault, options, cause] of [
  ["a missing interpreter", { python: "/no/such/python" }, /cannot run \/no\/such\/python \(ENOENT\).*memflush install/],
  ["an interpreter that fails", { python: process.execPath }, /exited with status \d+ \(.+\).*memflush install/],
  ["an interpreter that is no path", { python: 5 }, /must be of type string/],
  ["a refused greeting", { config: { agents: { refusal: "the versions differ" } } }, /the versions differ/],
]) {
  test(`${fault} is logged once, told to the owner once, and stops no hook`, async (t) => {
    const host = await running(t, options);
    await eventually(() => host.log.length);
    host.hook("agent_end", {}, SESSION);
    host.hook("before_agent_run", { senderIsOwner: false }, { ...TELEGRAM_TURN, chatId: "2" });
    host.hook("before_agent_run", { senderIsOwner: true }, TELEGRAM_TURN);
    await sleep(1500); // past the second attempt
    host.hook("before_agent_run", { senderIsOwner: true }, TELEGRAM_TURN);

    assert.match(await host.command(""), cause);
    assert.equal(host.log.length, 1);
    assert.match(host.log[0], cause);
    assert.deepEqual(host.sent.map(({ to }) => to), ["1"]);
  });
}

test("a notice is sent on the channel, but not for a heartbeat", async (t) => {
  const host = await running(t);
  host.hook("before_agent_run", { senderIsOwner: true }, { ...TELEGRAM_TURN, trigger: "heartbeat" });
  host.hook("before_agent_run", { senderIsOwner: true }, TELEGRAM_TURN);
  await eventually(() => host.sent.length);
  await host.child();

  assert.deepEqual(host.sent, [{ to: "1", text: "⚠️ The disk is full." }]);
});

test("a turn is told of once, and a report that a CLI passes off as a turn is not", async (t) => {
  const host = await running(t);
  for (const [runId, kind] of [["1", "inter_session"], ["2", "external_user"]]) {
    const context = { ...TELEGRAM_TURN, runId, chatId: runId };
    await host.hook("before_prompt_build", { prompt: "tea" }, { ...context, inputProvenance: { kind } });
    for (const hook of ["before_agent_run", "llm_input"]) host.hook(hook, { senderIsOwner: true }, context);
  }
  await eventually(() => host.sent.length);
  await host.child();

  assert.deepEqual(host.sent.map(({ to }) => to), ["2"]);
});

test("without before_agent_run, as on Codex, the owner is still told", async (t) => {
  const config = { commands: { ownerAllowFrom: ["telegram:1"] } };
  const host = await running(t, { python: "/no/such/python", config });
  await eventually(() => host.log.length);
  for (const id of ["2", "1"]) host.hook("llm_input", {}, { ...TELEGRAM_TURN, senderId: id, chatId: id });
  await eventually(() => host.sent.length);

  assert.deepEqual(host.sent.map(({ to }) => to), ["1"]);
});

test("in the web chat a notice goes into one prompt of the same person, on Codex too", async (t) => {
  const host = await running(t);
  const prompt = async (context) => (await host.hook("before_prompt_build", { prompt: "tea" }, context)).prependContext;
  host.hook("llm_input", {}, WEB_TURN);
  await host.child();
  await host.child();

  assert.equal(await prompt({ ...WEB_TURN, senderId: "2" }), "On tea.");
  assert.match(await prompt(WEB_TURN), /The disk is full.*On tea/s);
  assert.equal(await prompt(WEB_TURN), "On tea.");
});

test("memory is added to a person's turn, and not to the host's own", async (t) => {
  const host = await running(t);
  await host.child();
  const build = (context) => host.hook("before_prompt_build", { prompt: "tea" }, { ...WEB_TURN, ...context });
  const { appendSystemContext, prependContext } = await build({});

  assert.equal(appendSystemContext, `${GUIDANCE}\n\nNo drilling.`);
  assert.equal(prependContext, "On tea.");
  for (const other of [{ trigger: "heartbeat" }, { trigger: "cron" }, { inputProvenance: { kind: "inter_session" } }]) {
    assert.deepEqual(await build(other), { appendSystemContext: GUIDANCE });
  }
});

/** What Python is asked for a task, if anything. */
async function askedFor(host, prompt, context) {
  const { prependContext } = await host.hook("before_prompt_build", { prompt }, context);
  return prependContext && JSON.parse(prependContext);
}

test("a subagent answers to whoever spoke in its own chat of the parent's session", async (t) => {
  const [parent, child, grandchild] = ["main", "subagent:1", "subagent:2"].map((name) => `agent:main:${name}`);
  const host = await running(t, { parents: { [child]: parent, [grandchild]: child } });
  await host.child();
  let runs = 0;
  const run = (sessionKey, channelId, senderId) => {
    return { runId: `r${++runs}`, trigger: "user", sessionKey, channel: "telegram", channelId, senderId };
  };
  const prompt = "[Subagent Context] You are one.\n\n[Subagent Task]\n\nBuy tea\n\nBegin. Execute the assigned task.";
  const senders = async (context) => (await askedFor(host, prompt, context))?.audience.map((each) => each.senderId);
  for (const id of ["1", "2"]) await host.hook("before_prompt_build", { prompt: "tea" }, run(parent, id, id));

  assert.equal((await askedFor(host, prompt, run(child, "1"))).text, "Buy tea");
  assert.deepEqual(await senders(run(grandchild, "1")), ["1"]);
  assert.deepEqual(await senders(run(child, "2")), ["2"]);
  assert.equal(await senders(run(child, "-5")), undefined);
  assert.equal(await senders(run("agent:main:subagent:orphan", "1")), undefined);
});

test("a job answers to its route and its sessions, and a webhook's or a plugin's to nobody", async (t) => {
  const group = "agent:main:telegram:group:-5";
  const jobs = [
    { id: "tea", owner: { sessionKey: group } },
    { id: "post", delivery: { mode: "webhook" } },
    { id: "copy", delivery: { mode: "announce", completionDestination: { mode: "webhook" } } },
    { id: "dream", declarationKey: "memory-core:dreaming" },
  ];
  const host = await running(t, { jobs });
  await host.child();
  const run = (id) => ({ trigger: "cron", sessionKey: `agent:main:cron:${id}:run:1`, channel: "telegram", chatId: "1" });
  const { text, audience } = await askedFor(host, "[cron:tea daily] Buy tea\nCurrent time: noon", run("tea"));

  assert.deepEqual([text, audience[0].senderId, audience[1]], ["Buy tea", "1", { sessionKey: group }]);
  for (const id of ["post", "copy", "dream", "unknown"]) assert.equal(await askedFor(host, "tea", run(id)), undefined);
});

test("a hung or dead child holds no reply, keeps each chat's system prompt, and is logged once", async (t) => {
  const host = await running(t);
  await host.child();
  const build = (prompt, context) => host.hook("before_prompt_build", { prompt }, { ...TELEGRAM_TURN, ...context });
  const withoutBrief = { ...(await build("tea")), prependContext: undefined };

  assert.deepEqual(await build("hang"), withoutBrief);
  assert.equal((await build("hang", { chatId: "-5" })).appendSystemContext, GUIDANCE);
  await host.command("crash");
  assert.deepEqual(await build("hang"), withoutBrief);
  host.hook("before_reset", {}, SESSION);
  assert.equal((await build("hang")).appendSystemContext, GUIDANCE);
  assert.equal(host.log.filter((line) => line.includes("without recall")).length, 1);
});

test("a child that never finishes starting holds no reply", async (t) => {
  const host = await running(t, { config: { agents: { silent: true } } });

  assert.equal((await host.hook("before_prompt_build", { prompt: "tea" }, WEB_TURN)).appendSystemContext, GUIDANCE);
  assert.match(host.log[0], /without recall: Python gave no answer in 1.8 s/);
});

test("without a service the first use starts the child, and a service replaces it", async (t) => {
  const host = await load();
  t.after(host.stop);
  const { pid } = await host.child();
  await host.start();

  assertGone(pid);
  assert.notEqual((await host.child()).pid, pid);
});

test("a stopped service leaves no child, and a late hook starts none", async () => {
  const host = await load();
  await host.start();
  const { pid } = await host.child();
  await host.stop();
  host.hook("session_end", { reason: "shutdown" }, SESSION);

  assertGone(pid);
  assert.deepEqual(host.log, []);
  assert.match(await host.command("report"), /not available/);
});

test("events in the middle of a reload reach the next child", async (t) => {
  const host = await running(t);
  await host.stop();
  host.hook("before_reset", {}, SESSION);
  await host.start();

  assert.equal((await host.child()).events[0].hook, "before_reset");
});
