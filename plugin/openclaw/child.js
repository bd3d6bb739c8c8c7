// One run of the Python process, from its start to its exit.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { Peer } from "./rpc.js";

// -P keeps the current directory off sys.path, where any json.py would shadow the real one.
const ARGUMENTS = ["-P", "-m", "memflush.frontends.gateway"];
const START_MS = 60_000;
const EXIT_MS = 4_000;
const REPAIR = "Run `memflush install` again.";

/**
 * @typedef {Record<"info" | "warn" | "error", (message: string) => void>} Logger
 *
 * @typedef {object} Interpreter
 * @property {string} python
 * @property {string} version That of the memflush that it must have.
 *
 * @typedef {object} Launch
 * @property {object} greeting The parameters of `start`.
 * @property {(params: object) => Promise<object>} complete The host's `llm.complete`.
 * @property {Logger} logger
 */

export class Child {
  /** @type {Peer} */
  peer;
  /** @type {Promise<void>} Resolves when Python has accepted the greeting, or rejects with why not. */
  ready;
  /** @type {Promise<Error>} Resolves, with the cause, when the process is gone. */
  gone;
  /** @type {{recallMs?: number}} Python's answer to the greeting. */
  terms = {};

  #process;
  #logger;
  #exit = new AbortController();
  /** @type {string[] | null} Kept back until it is ready, so that a failed start is one message. */
  #earlyOutput = [];

  /** @param {Interpreter} interpreter @param {Launch} launch */
  constructor({ python, version }, { greeting, complete, logger }) {
    this.#logger = logger;
    this.#process = spawn(python, ARGUMENTS, { windowsHide: true });
    this.gone = this.#watch(python);
    const { stdin, stdout, stderr } = this.#process;
    // Python exits when its stdin closes, so the host need not stay alive for it.
    for (const handle of [this.#process, stdin, stdout, stderr]) handle?.unref();
    // A pipe breaks because the process has died, which `gone` reports.
    for (const pipe of [stdin, stdout, stderr]) pipe.on("error", () => {});
    createInterface({ input: stderr }).on("line", (line) => this.#log(line));

    const methods = {
      complete: ({ params, timeoutMs }) =>
        complete({ ...params, signal: AbortSignal.any([this.#exit.signal, AbortSignal.timeout(timeoutMs)]) }),
    };
    this.peer = new Peer(stdout, stdin, methods, (line) => this.#log(line));
    this.ready = this.peer.request("start", { ...greeting, version }, START_MS).then((terms) => {
      this.terms = terms ?? {};
      const lines = this.#earlyOutput ?? [];
      this.#earlyOutput = null;
      for (const line of lines) this.#log(line);
    });
  }

  /** Asks the process to exit, and kills it if it does not. */
  async stop() {
    this.#process.stdin.end();
    const timer = setTimeout(() => this.#process.kill("SIGKILL"), EXIT_MS);
    await this.gone;
    clearTimeout(timer);
  }

  /** @param {string} python */
  async #watch(python) {
    const cause = new Error(
      await new Promise((resolve) => {
        this.#process.on("error", (error) => resolve(`cannot run ${python} (${error.code}). ${REPAIR}`));
        this.#process.on("close", (status, signal) => {
          const end = signal ? `was ended by ${signal}` : `exited with status ${status}`;
          const lastWords = this.#earlyOutput?.at(-1);
          resolve(lastWords ? `${python} ${end} (${lastWords}). ${REPAIR}` : `${python} ${end}.`);
        });
      }),
    );
    this.#exit.abort(cause);
    this.peer?.abandon(cause);
    return cause;
  }

  /** Python starts each record with its level. The rest, such as tracebacks, counts as warnings. */
  #log(/** @type {string} */ line) {
    if (!line.trim()) return;
    if (this.#earlyOutput) return void this.#earlyOutput.push(line);
    const [, level, text = line] = /^(INFO|WARNING|ERROR) (.*)$/s.exec(line) ?? [];
    this.#logger[{ INFO: "info", ERROR: "error" }[level] ?? "warn"](text);
  }
}
