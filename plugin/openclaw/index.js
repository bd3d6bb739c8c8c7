// Connects the gateway's hooks, tools and commands to the Python child.

import { readFileSync } from "node:fs";
import { Bootstrap, findPayload } from "./bootstrap.js";
import { Models } from "./models.js";
import { Notices } from "./notices.js";
import { CONFIG_SECTIONS, callerOf, configFor, eventOf, isFromPerson, isReport, mayRead, pythonOf } from "./payloads.js";
import { Recall } from "./recall.js";
import { messageOf } from "./rpc.js";
import { Runs } from "./runs.js";
import { Supervisor } from "./supervisor.js";
import { COMMANDS, GUIDANCE, TOOLS } from "./surface.js";
import { audienceOf, isSubagent, taskIn } from "./tasks.js";
import { CLI_COMMAND, addCommand } from "./terminal.js";

const { version } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));
const payload = findPayload(version);

const FORWARDED_HOOKS = [
  "agent_end",
  "llm_output",
  "before_compaction",
  "after_compaction",
  "before_reset",
  "session_end",
];

/**
 * The host evaluates this module several times in one process. One copy gets the service and
 * others get the hooks, so what they have in common lives on `globalThis`. An upgrade needs no
 * restart, so each build has its own.
 * @type {{
 *   started: number, models: Models, notices: Notices, recall: Recall, runs: Runs,
 *   supervisor?: Supervisor, bootstrap?: Bootstrap, unsubscribe?: () => void, getCron?: () => any,
 * }}
 */
const shared = (globalThis[Symbol.for(`memflush ${payload?.id ?? version}`)] ??= {
  started: Date.now(),
  models: new Models(),
  notices: new Notices(),
  recall: new Recall(),
  runs: new Runs(),
});

export default {
  id: "memflush",
  name: "memflush",

  /** @param {any} api */
  register(api) {
    const logger = loggerOf(api);

    /** @param {string} stateDir */
    const bootstrapIn = (stateDir) => payload && new Bootstrap(payload, { stateDir, pluginFolder: api.rootDir, logger });

    /** @param {Record<string, any>} config @param {string} stateDir @param {{isService?: boolean}} [how] */
    const supervise = (config, stateDir, { isService } = {}) => {
      const bootstrap = (shared.bootstrap = bootstrapIn(stateDir));
      const started = bootstrap?.environments.waitingSince ?? shared.started;
      const supervisor = new Supervisor({
        greeting: { started, stateDir, config: configFor(config), mayRead: mayRead(config) },
        complete: (params) => shared.models.complete(api.runtime, params),
        logger,
      });
      const namedPython = pythonOf(config);
      // A one-shot run would end in the middle of a set-up.
      if (bootstrap && isService) void bootstrap.run(supervisor, { started, namedPython });
      else void supervisor.run(bootstrap?.environments.current() ?? { python: namedPython ?? "python3", version });
      return supervisor;
    };

    // A one-shot `openclaw agent --local` starts no service, so there the first use starts Python.
    const supervisor = () => (shared.supervisor ??= supervise(api.config, api.runtime.state.resolveStateDir()));

    /** Python's answer, or else why there is none. @param {string} method @param {object} params */
    const ask = async (method, params) => {
      try {
        return await supervisor().request(method, params);
      } catch (error) {
        const setUp = shared.bootstrap?.inquire();
        if (setUp) return { text: setUp, failed: true };
        if (!shared.supervisor?.failure) logger.warn(`${params.name} failed: ${messageOf(error)}`);
        return { text: `memflush is not available: ${messageOf(error)}`, failed: true };
      }
    };

    /** A handler that throws is only logged. @param {string} hook @param {Function} handler */
    const on = (hook, handler) =>
      api.on(hook, (event, context) => {
        try {
          return handler(event ?? {}, context ?? {});
        } catch (error) {
          logger.error(`${hook} failed: ${messageOf(error)}`);
          return undefined;
        }
      });

    api.registerService({
      id: "memflush",
      reload: { configPrefixes: CONFIG_SECTIONS },
      async start({ config, stateDir, getCron }) {
        shared.getCron = getCron;
        const previous = shared.supervisor;
        await previous?.stop();
        shared.supervisor = supervise(config, stateDir, { isService: true });
        previous?.handOver(shared.supervisor);
        shared.unsubscribe?.();
        shared.unsubscribe = api.runtime.events?.onAgentEvent((event) => {
          const compaction = shared.runs.nativeCompaction(event);
          if (compaction) supervisor().forward(compaction);
        });
      },
      // The stopped supervisor stays in place, so that a late hook cannot start another child.
      stop: () => shared.supervisor?.stop(),
    });

    for (const hook of FORWARDED_HOOKS) {
      on(hook, (event, context) => {
        const forwarded = eventOf(hook, event, context);
        if (hook === "before_reset" || hook === "session_end") shared.recall.forget(forwarded.sessionKey);
        if (hook === "llm_output") shared.models.observe(event, context);
        supervisor().forward(forwarded);
      });
    }

    // The only hook that a reply waits for.
    on("before_prompt_build", async (event, context) => {
      const text = event.currentUserMessage ?? event.prompt ?? "";
      const isOwnTurn = isFromPerson(context) && !isSubagent(context, text);
      shared.runs.begin(context, isOwnTurn);
      if (isReport(context)) {
        const [person] = shared.runs.audienceIn(context.sessionKey, context);
        const standing = person?.sessionKey === context.sessionKey ? shared.recall.standingOf(person) : undefined;
        return { appendSystemContext: paragraphs(GUIDANCE, standing) };
      }
      const caller = callerOf(context);
      const audience = await audienceOf(context, text, { ...shared, runtime: api.runtime }).catch((error) => {
        logger.warn(`a task went without memory: ${messageOf(error)}`);
        return [];
      });
      shared.runs.setAudience(context, audience);
      if (!audience.length || (!isOwnTurn && shared.bootstrap?.runsNamedPython)) return { appendSystemContext: GUIDANCE };
      const turn = isOwnTurn ? { caller, text, run: context.runId } : { caller, text: taskIn(text), audience };
      const { standing, brief } = await shared.recall.ask(supervisor(), turn, logger);
      return {
        appendSystemContext: paragraphs(GUIDANCE, standing),
        prependContext: paragraphs(shared.notices.takeForPrompt(caller), brief),
      };
    });

    // Only the first says whether the sender is the owner, and Codex fires only the second.
    for (const hook of ["before_agent_run", "llm_input"]) {
      on(hook, ({ senderIsOwner }, context) => {
        if (!shared.runs.announce(context)) return;
        shared.notices
          .tell(supervisor(), { ...context, senderIsOwner }, api.runtime)
          .catch((error) => logger.info(`could not pass on notices: ${messageOf(error)}`));
      });
    }

    for (const tool of TOOLS) {
      const { name } = tool;
      const boundTo = (context) => ({
        ...tool,
        async execute(_callId, args) {
          const ownTurn = shared.runs.isOwnTurnIn(context.sessionKey) || undefined;
          const { text, failed } = await ask("tool", { name, args, caller: callerOf(context), ownTurn });
          return { content: [{ type: "text", text }], details: { status: failed ? "error" : "ok" } };
        },
      });
      api.registerTool(boundTo, { name });
    }

    for (const command of COMMANDS) {
      api.registerCommand({
        ...command,
        acceptsArgs: true,
        async handler(context) {
          const { name } = command;
          const { text, failed } = await ask("command", { name, args: context.args, caller: callerOf(context) });
          const isStatus = name === "memflush" && !context.args && !failed;
          return { text: paragraphs(text, isStatus && shared.bootstrap?.inquire()) };
        },
      });
    }

    const pythonForTerminal = async () =>
      bootstrapIn(api.runtime.state.resolveStateDir())?.forTerminal() ?? pythonOf(api.config) ?? "python3";
    api.registerCli?.(({ program }) => addCommand(program, pythonForTerminal), { descriptors: [CLI_COMMAND] });
  },
};

/** @param {...(string | false | undefined)} texts */
function paragraphs(...texts) {
  return texts.filter(Boolean).join("\n\n") || undefined;
}

/** @param {any} api @returns {import("./child.js").Logger} */
function loggerOf(api) {
  const at = (level) => (message) => api.logger[level](`memflush: ${message}`);
  return { info: at("info"), warn: at("warn"), error: at("error") };
}
