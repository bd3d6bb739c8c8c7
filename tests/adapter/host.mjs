// A pretend OpenClaw: it loads the adapter twice, as the real one does, and calls what was registered.

import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";

const ADAPTER = fileURLToPath(new URL("../../plugin/openclaw", import.meta.url));

let copies = 0;

export async function load(options = {}) {
  const { python = process.env.STAND_IN, entry = { config: { python } }, folder = ADAPTER, stateDir = "/state" } = options;
  const { config = {}, complete, jobs = [], parents = {} } = options;
  for (const key of Object.getOwnPropertySymbols(globalThis)) if (/^memflush/.test(key.description)) delete globalThis[key];
  const listeners = new Set();
  const host = {
    config: { agents: {}, ...config, plugins: { entries: { memflush: entry, other: {} } } },
    log: [],
    sent: [],
    start: () => main.service.start({ config: host.config, stateDir, getCron: () => ({ list: async () => jobs }) }),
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
    state: { resolveStateDir: () => stateDir },
    channel: { outbound: { loadAdapter: async (channel) => outbound[channel] } },
  };
  const [main, other] = [await register(host, runtime, folder), await register(host, runtime, folder)];
  return host;
}

export async function eventually(observe) {
  for (let tries = 0; tries < 1200; tries++) {
    const value = await Promise.try(observe).catch(() => undefined);
    if (value) return value;
    await sleep(50);
  }
  throw new Error(`never true: ${observe}`);
}

async function register(host, runtime, rootDir) {
  const registered = { hooks: {}, tools: {}, commands: {} };
  const at = (level) => (message) => host.log.push(`${level} ${message}`);
  const { default: plugin } = await import(`${pathToFileURL(rootDir)}/index.js?copy=${++copies}`);
  plugin.register({
    config: host.config,
    runtime,
    rootDir,
    logger: { info: at("info"), warn: at("warn"), error: at("error") },
    on: (name, handler) => (registered.hooks[name] = handler),
    registerTool: (factory, { name }) => (registered.tools[name] = factory),
    registerCommand: (command) => (registered.commands[command.name] = command),
    registerService: (service) => (registered.service = service),
  });
  return registered;
}
