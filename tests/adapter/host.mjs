// A pretend OpenClaw: it loads the adapter twice, as the real one does, and calls what was registered.

import { setTimeout as sleep } from "node:timers/promises";

const ADAPTER = new URL("../../plugin/openclaw/index.js", import.meta.url);

let copies = 0;

export async function load({ python = process.env.STAND_IN, config = {}, complete, jobs = [], parents = {} } = {}) {
  delete globalThis[Symbol.for("memflush")];
  const listeners = new Set();
  const host = {
    config: { agents: {}, ...config, plugins: { entries: { memflush: { config: { python } }, other: {} } } },
    log: [],
    sent: [],
    start: () => main.service.start({ config: host.config, stateDir: "/state", getCron: () => ({ list: async () => jobs }) }),
    stop: () => main.service.stop(),
    hook: (name, event, context) => other.hooks[name](event, context),
    emit: (event) => listeners.forEach((listener) => listener(event)),
    tool: (name, args, context) => other.tools[name](context).execute("call-1", args),
    command: async (args) => (await main.commands.memflush.handler({ args })).text,
    /** What the stand-in for Python has been told so far. */
    child: async () => JSON.parse(await host.command("report")),
    logged: (level) => host.log.filter((line) => line.startsWith(level)),
  };
  const outbound = { telegram: { sendText: async ({ to, text }) => host.sent.push({ to, text }) } };
  const runtime = {
    llm: { complete },
    events: { onAgentEvent: (listener) => listeners.add(listener) && (() => listeners.delete(listener)) },
    agent: {
      resolveAgentDir: () => "/agent",
      resolveCliBackendDispatchEligibility: () => undefined,
      session: { getSessionEntry: ({ sessionKey }) => ({ spawnedBy: parents[sessionKey] }) },
    },
    modelConfig: {
      resolveDefaultModelForAgent: () => ({ provider: "acme", model: "one" }),
      resolveAllowedModelRef: ({ raw }) => ({ error: `model not allowed: ${raw}` }),
      resolveModelRuntimePolicy: ({ config, provider, modelId }) => {
        const policy = config.agents.defaults?.models[`${provider}/${modelId}`]?.agentRuntime;
        return policy ? { policy, source: "model" } : {};
      },
    },
    config: { current: () => host.config },
    state: { resolveStateDir: () => "/state" },
    channel: { outbound: { loadAdapter: async (channel) => outbound[channel] } },
  };
  const [main, other] = [await register(host, runtime), await register(host, runtime)];
  return host;
}

export async function eventually(observe) {
  for (let tries = 0; tries < 400; tries++) {
    const value = await Promise.try(observe).catch(() => undefined);
    if (value) return value;
    await sleep(50);
  }
  throw new Error(`never true: ${observe}`);
}

async function register(host, runtime) {
  const registered = { hooks: {}, tools: {}, commands: {} };
  const at = (level) => (message) => host.log.push(`${level} ${message}`);
  const { default: plugin } = await import(`${ADAPTER}?copy=${++copies}`);
  plugin.register({
    config: host.config,
    runtime,
    logger: { info: at("info"), warn: at("warn"), error: at("error") },
    on: (name, handler) => (registered.hooks[name] = handler),
    registerTool: (factory, { name }) => (registered.tools[name] = factory),
    registerCommand: (command) => (registered.commands[command.name] = command),
    registerService: (service) => (registered.service = service),
  });
  return registered;
}
