// What `before_prompt_build` said of each run. It fires on every runtime, and later hooks and events say less.

import { isFromPerson } from "./payloads.js";

const RUNS = 200;

export class Runs {
  /** @type {Map<string, {context: any, isAnnounced: boolean, isOwnTurn: boolean, audience?: import("./payloads.js").Caller[]}>} */
  #recent = new Map();

  /** A run that is tried again builds its prompt again. @param {any} context @param {boolean} isOwnTurn */
  begin(context, isOwnTurn) {
    if (context.runId && !this.#recent.has(context.runId)) {
      this.#recent.set(context.runId, { context, isOwnTurn, isAnnounced: false });
    }
    if (this.#recent.size > RUNS) this.#recent.delete(this.#recent.keys().next().value);
  }

  /** Whether a person began the session's latest run. A tool is not told its run. @param {string} [sessionKey] */
  isOwnTurnIn(sessionKey) {
    return Boolean([...this.#recent.values()].findLast((run) => run.context.sessionKey === sessionKey)?.isOwnTurn);
  }

  /** @param {any} context @param {import("./payloads.js").Caller[]} audience */
  setAudience({ runId }, audience) {
    const run = this.#recent.get(runId);
    if (run) run.audience = audience;
  }

  /**
   * That of the session's latest run which had one, and answered to the same chat.
   * @param {string | undefined} sessionKey @param {any} context
   */
  audienceIn(sessionKey, { channel, channelId }) {
    const isThere = ({ context }) =>
      context.sessionKey === sessionKey && context.channel === channel && context.channelId === channelId;
    return [...this.#recent.values()].findLast((run) => run.audience?.length && isThere(run))?.audience ?? [];
  }

  /**
   * True once for each turn of a person. On a CLI, the later hooks do not say where the input came from.
   * @param {any} context A later hook's.
   */
  announce(context) {
    const run = this.#recent.get(context.runId) ?? { context, isAnnounced: false };
    if (run.isAnnounced) return false;
    run.isAnnounced = true;
    return isFromPerson(run.context);
  }

  /**
   * A CLI compacts its own context, with no hook and no record in the transcript.
   * @param {any} event One of the host's agent events.
   * @returns {object | undefined} The event for Python, if this one ends such a compaction.
   */
  nativeCompaction({ stream, data, runId, ...origin }) {
    if (stream !== "compaction" || !data?.completed || !data.backend?.endsWith("-cli")) return undefined;
    const { agentId, sessionKey, sessionId } = this.#find(runId)?.context ?? origin;
    return sessionKey && { hook: "native_compaction", agent: agentId, sessionKey, sessionId };
  }

  /** `/compact` is a run that no hook announces, and only its id names the session. @param {string} runId */
  #find(runId) {
    const isOfSession = ({ context }) => runId === `${context.sessionId}:native-compact`;
    return this.#recent.get(runId) ?? this.#recent.values().find(isOfSession);
  }
}
