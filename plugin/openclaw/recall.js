// Asks Python what memory adds to a prompt, and lets the reply go on if it does not answer in time.

import { chatOf } from "./payloads.js";
import { messageOf } from "./rpc.js";

/** @typedef {import("./payloads.js").Caller} Caller */

/** Python keeps the recall's own deadline. This is for reading the session, and for the system prompt's text. */
const GRACE_MS = 1_000;
const QUIET_MS = 600_000;
const CHATS = 200;

export class Recall {
  /**
   * By chat. It stands in when Python is late, so that the turn keeps its constraints and the provider's cache.
   * @type {Map<string, {sessionKey?: string, standing: string}>}
   */
  #last = new Map();
  #loggedAt = -Infinity;
  #unlogged = 0;

  /**
   * Never rejects.
   * @param {import("./supervisor.js").Supervisor} supervisor
   * @param {{caller: Caller, text: string, run?: string, audience?: Caller[]}} turn Only a task has an `audience`.
   * @param {import("./child.js").Logger} logger
   * @returns {Promise<{standing?: string, brief?: string}>}
   */
  async ask(supervisor, turn, logger) {
    const { caller } = turn;
    const chat = chatOf(caller);
    // The supervisor has logged why, and its next try at a start is not worth waiting for.
    if (supervisor.failure) return { standing: this.standingOf(caller) };
    try {
      const additions = await supervisor.request("prompt", turn, supervisor.recallMs + GRACE_MS);
      this.#last.delete(chat);
      this.#last.set(chat, { sessionKey: caller.sessionKey, standing: additions.standing });
      if (this.#last.size > CHATS) this.#last.delete(this.#last.keys().next().value);
      return additions;
    } catch (error) {
      this.#complain(messageOf(error), logger);
      return { standing: this.standingOf(caller) };
    }
  }

  /** What the chat's last turn had. @param {Caller} caller */
  standingOf(caller) {
    return this.#last.get(chatOf(caller))?.standing;
  }

  /** @param {string | undefined} sessionKey That of a session that has ended. */
  forget(sessionKey) {
    for (const [chat, last] of this.#last) if (last.sessionKey === sessionKey) this.#last.delete(chat);
  }

  /** @param {string} cause @param {import("./child.js").Logger} logger */
  #complain(cause, logger) {
    if (performance.now() - this.#loggedAt < QUIET_MS) return void this.#unlogged++;
    const more = this.#unlogged ? ` (${this.#unlogged} more since it was last logged)` : "";
    logger.warn(`a turn went without recall: ${cause}${more}`);
    this.#loggedAt = performance.now();
    this.#unlogged = 0;
  }
}
