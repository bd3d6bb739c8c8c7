// Asks Python what memory adds to a prompt, and lets the reply go on if it does not answer in time.

import { chatOf } from "./payloads.js";
import { messageOf } from "./rpc.js";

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
   * @param {import("./payloads.js").Caller} caller
   * @param {string} text The person's message.
   * @param {import("./child.js").Logger} logger
   * @returns {Promise<{standing?: string, brief?: string}>}
   */
  async ask(supervisor, caller, text, logger) {
    const chat = chatOf(caller);
    // The supervisor has logged why, and its next try at a start is not worth waiting for.
    if (supervisor.failure) return { standing: this.#last.get(chat)?.standing };
    try {
      const additions = await supervisor.request("prompt", { caller, text }, supervisor.recallMs + GRACE_MS);
      this.#last.delete(chat);
      this.#last.set(chat, { sessionKey: caller.sessionKey, standing: additions.standing });
      if (this.#last.size > CHATS) this.#last.delete(this.#last.keys().next().value);
      return additions;
    } catch (error) {
      this.#complain(messageOf(error), logger);
      return { standing: this.#last.get(chat)?.standing };
    }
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
