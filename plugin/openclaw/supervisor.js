// Keeps one Python child running, and starts another with back-off when it ends.

import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { Child } from "./child.js";
import { messageOf } from "./rpc.js";

const FIRST_PAUSE_MS = 1_000;
const LONGEST_PAUSE_MS = 300_000;
const HEALTHY_AFTER_MS = 60_000;
const ANSWER_MS = 20_000;
const DEFAULT_RECALL_MS = 800;
const BACKLOG = 1_000;

export class Supervisor {
  /** @type {string | undefined} Why Python does not start, for as long as it does not. */
  failure;
  outsideHooks = lastingContext();

  /** @type {Child | undefined} */
  #child;
  /** @type {object[]} Events that came while there was no child. */
  #backlog = [];
  #stop = new AbortController();
  /** @type {{end: AbortController, finished: Promise<void>} | undefined} The running of one interpreter. */
  #term;
  #launch;

  /** @param {import("./child.js").Launch} launch */
  constructor(launch) {
    this.#launch = { ...launch, complete: (params) => this.outsideHooks(launch.complete, params) };
  }

  /** @returns {AbortSignal} Aborted by `stop`. */
  get signal() {
    return this.#stop.signal;
  }

  /**
   * Keeps this interpreter running, in place of any other.
   * @param {import("./child.js").Interpreter} interpreter
   * @returns {Promise<string | undefined>} After the first try: why it did not start, if it did not.
   */
  async run(interpreter) {
    if (this.#term) await this.#endTerm();
    if (this.signal.aborted) return "it has been stopped.";
    const end = new AbortController();
    const { promise, resolve } = Promise.withResolvers();
    this.#term = { end, finished: this.#keepRunning(interpreter, end.signal, resolve) };
    return promise;
  }

  /** @param {object} event */
  forward(event) {
    if (this.#child) this.#child.peer.notify("event", event);
    // Dropping more is safe: a new child reads the host's store from where the last one stopped.
    else if (this.#backlog.length < BACKLOG) this.#backlog.push(event);
  }

  /** @returns {number} The longest that a recall may take, by the settings. */
  get recallMs() {
    return this.#child?.terms.recallMs ?? DEFAULT_RECALL_MS;
  }

  /** @param {string} method @param {object} params @param {number} timeoutMs A child's start counts too. */
  request(method, params, timeoutMs = ANSWER_MS) {
    const child = this.#child;
    if (!child) return Promise.reject(new Error(this.failure ?? "it is starting. Try again in a moment."));
    return child.peer.request(method, params, timeoutMs, child.ready);
  }

  async stop() {
    this.#stop.abort();
    await this.#endTerm();
  }

  /** Passes on the events that came after `stop`, as they do during a reload. @param {Supervisor} successor */
  handOver(successor) {
    for (const event of this.#backlog.splice(0)) successor.forward(event);
  }

  async #endTerm() {
    const child = this.#child;
    this.#child = undefined;
    this.#term?.end.abort();
    await child?.stop();
    await this.#term?.finished;
  }

  /** @param {import("./child.js").Interpreter} interpreter @param {AbortSignal} signal @param {Function} onTry */
  async #keepRunning(interpreter, signal, onTry) {
    let pause = FIRST_PAUSE_MS;
    while (!signal.aborted) {
      const began = performance.now();
      await this.#runChild(interpreter, signal, onTry);
      if (performance.now() - began > HEALTHY_AFTER_MS && !this.failure) pause = FIRST_PAUSE_MS;
      await sleep(pause, undefined, { signal, ref: false }).catch(() => {});
      pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
    }
  }

  /** @param {import("./child.js").Interpreter} interpreter @param {AbortSignal} signal @param {Function} onTry */
  async #runChild(interpreter, signal, onTry) {
    const { logger } = this.#launch;
    let child;
    try {
      child = this.#child = new Child(interpreter, this.#launch);
      for (const event of this.#backlog.splice(0)) this.forward(event);
      await child.ready;
      this.failure = undefined;
      onTry();
      const cause = await child.gone;
      if (!signal.aborted) logger.warn(`${cause.message} Starting it again.`);
    } catch (error) {
      const failure = messageOf(error);
      onTry(failure);
      if (signal.aborted) return;
      if (failure !== this.failure) logger.error(`not running: ${failure}`);
      this.failure = failure;
    }
    this.#child = undefined;
    await child?.stop();
  }
}

/**
 * The host refuses calls from the async context of a hook that has returned, or of a reload that is over.
 * Node cannot make an empty context, so this borrows the one that the host keeps for its own background
 * work. On a host without it, that of the service's start is the best there is.
 * tests/gateway/test_process.py fails if the host stops keeping it.
 * @returns {(work: Function, ...args: unknown[]) => any} Runs a function there.
 */
function lastingContext() {
  const root = globalThis[Symbol.for("openclaw.detachedAsyncContext")];
  return root ? root.runInAsyncScope(AsyncLocalStorage.snapshot) : AsyncLocalStorage.snapshot();
}
