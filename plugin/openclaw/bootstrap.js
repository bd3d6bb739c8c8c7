// The npm package's first start, and its first after an upgrade. The host runs no install scripts.

import { createHash } from "node:crypto";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Environments } from "./environments.js";
import { install, versionIn } from "./installer.js";
import { messageOf } from "./rpc.js";

const FIRST_PAUSE_MS = 60_000;
const LONGEST_PAUSE_MS = 6 * 3_600_000;

/**
 * There is none in the copy that `memflush install` makes, which names its own Python.
 * @param {string} version @returns {import("./installer.js").Payload | undefined}
 */
export function findPayload(version) {
  const folder = fileURLToPath(new URL("python", import.meta.url));
  if (!existsSync(folder)) return undefined;
  const wheel = join(folder, readdirSync(folder).find((name) => name.endsWith(".whl")));
  const lock = readFileSync(join(folder, "requirements.txt"), "utf8");
  return { wheel, lock, version, id: createHash("sha256").update(readFileSync(wheel)).update(lock).digest("hex") };
}

export class Bootstrap {
  environments;
  /** It may be the first release, which takes a subagent's or a job's run for the owner's own turn. */
  runsNamedPython = false;

  /** @type {string | undefined} */
  #step;
  /** @type {string | undefined} */
  #failure;
  #began = 0;
  #hasFallback = false;
  #pause = new AbortController();
  #payload;
  #pluginFolder;
  #logger;

  /**
   * @param {import("./installer.js").Payload} payload
   * @param {{stateDir: string, pluginFolder: string, logger: import("./child.js").Logger}} host
   */
  constructor(payload, { stateDir, pluginFolder, logger }) {
    this.environments = new Environments(stateDir);
    this.#payload = payload;
    this.#pluginFolder = pluginFolder;
    this.#logger = logger;
  }

  /** For the chat: progress, or the cause and the remedy. Whoever asks may have applied it, so this tries again. */
  inquire() {
    const [step, failure, { version }] = [this.#step, this.#failure, this.#payload];
    if (!step && !failure) return undefined;
    this.#pause.abort();
    const meanwhile = this.#hasFallback
      ? "The earlier version runs meanwhile."
      : "Chat as usual: what is said meanwhile is saved afterwards.";
    if (!step) return `memflush ${version} could not be set up: ${failure} It tries again now. ${meanwhile}`;
    const seconds = Math.round((performance.now() - this.#began) / 1000);
    const before = failure ? ` The last try failed: ${failure}` : "";
    return `memflush ${version} is setting itself up, and is ${step} after ${seconds} s. ${meanwhile}${before}`;
  }

  /**
   * Has the supervisor run this package's memflush, and an earlier one until that starts. Never rejects.
   * @param {import("./supervisor.js").Supervisor} supervisor
   * @param {{started: number, namedPython?: string}} origin The Python is that of an earlier `memflush install`.
   */
  async run(supervisor, origin) {
    const { signal } = supervisor;
    const earlier = await this.#runEarlier(supervisor, origin.namedPython);
    this.#hasFallback = Boolean(earlier);
    for (let pause = FIRST_PAUSE_MS; !signal.aborted; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      try {
        this.environments.notePluginFolder(this.#pluginFolder);
        this.environments.waitingSince = earlier ? undefined : origin.started;
        if (earlier?.id !== this.#payload.id) await this.#switch(supervisor, await this.#prepare(signal), earlier);
        this.#step = this.#failure = undefined;
        return;
      } catch (error) {
        if (signal.aborted) return;
        if (messageOf(error) !== this.#failure) this.#logger.error(`could not be set up: ${messageOf(error)}`);
        [this.#step, this.#failure] = [undefined, messageOf(error)];
        if (!earlier) supervisor.failure = this.#failure;
      }
      this.#pause = new AbortController();
      await sleep(pause, undefined, { signal: AbortSignal.any([signal, this.#pause.signal]), ref: false }).catch(() => {});
    }
  }

  /** The Python for a command. The shell may know of a Python or a mirror that the gateway does not. */
  async forTerminal() {
    this.environments.notePluginFolder(this.#pluginFolder);
    const environment = await this.#prepare();
    // A gateway may be running the current one, and switches by itself.
    if (!this.environments.current()) this.environments.adopt(environment);
    return environment.python;
  }

  /** A working environment for this package, made now if there is none. @param {AbortSignal} [signal] */
  async #prepare(signal) {
    for (const environment of this.environments.madeFrom(this.#payload.id)) {
      if (await versionIn(environment.python)) return environment;
    }
    const folder = this.environments.begin();
    this.#began = performance.now();
    const onStep = (step) => this.#logger.info(`setting itself up: ${(this.#step = step)}`);
    try {
      await install(folder, this.#payload, { signal, onStep, onDetail: this.#logger.warn });
      return this.environments.finish(folder, this.#payload);
    } catch (error) {
      this.environments.discard(folder);
      throw error;
    }
  }

  /**
   * @param {import("./supervisor.js").Supervisor} supervisor @param {string} [namedPython]
   * @returns {Promise<(import("./child.js").Interpreter & {id?: string}) | undefined>} Unless there is none that works.
   */
  async #runEarlier(supervisor, namedPython) {
    const current = this.environments.current();
    // A bad setting also keeps it from starting, but only a broken environment fails to import.
    if (current && (!(await supervisor.run(current)) || (await versionIn(current.python)))) return current;
    [this.#step, this.#began] = ["getting ready", performance.now()];
    const version = namedPython && (await versionIn(namedPython));
    if (!version) return undefined;
    const named = { python: namedPython, version };
    this.runsNamedPython = true;
    await supervisor.run(named);
    return named;
  }

  /**
   * @param {import("./supervisor.js").Supervisor} supervisor
   * @param {import("./environments.js").Environment} next @param {import("./child.js").Interpreter} [earlier]
   */
  async #switch(supervisor, next, earlier) {
    const failure = await supervisor.run(next);
    if (failure && earlier) {
      if (!(await supervisor.run(earlier))) throw new Error(`it does not start: ${failure}`);
      await supervisor.run(next); // Neither starts, so the fault is not in the upgrade.
    }
    supervisor.signal.throwIfAborted();
    this.environments.adopt(next);
    this.runsNamedPython = false;
    this.#logger.info("it is set up. Send /memflush in a chat for the next step.");
  }
}
