// Carries word of a lasting failure to the owner, under the next reply that they get.

/** Says nothing of the cause, since without Python nobody can tell whether the chat is private. */
const NOT_RUNNING = "memflush is not running, so nothing is being saved to memory. Send /memflush to see why.";

export class Notices {
  /** @type {Map<string, string>} By recipient. One session can hold the chats of several people. */
  #undelivered = new Map();
  /** @type {string | undefined} */
  #toldFailure;

  /**
   * Fetches what there is to tell while the agent works, so that the reply need not wait for it.
   * @param {import("./supervisor.js").Supervisor} supervisor
   * @param {import("./payloads.js").Caller} caller
   */
  async collect(supervisor, caller) {
    const text = supervisor.failure ? this.#outage(supervisor, caller) : await supervisor.request("turn", { caller });
    if (text) this.#undelivered.set(recipient(caller), text);
  }

  /** @param {import("./payloads.js").Caller} caller @returns {string | undefined} */
  take(caller) {
    const text = this.#undelivered.get(recipient(caller));
    this.#undelivered.delete(recipient(caller));
    return text;
  }

  /** @param {{failure?: string}} supervisor @param {import("./payloads.js").Caller} caller */
  #outage({ failure }, caller) {
    if (!caller.isOwner || failure === this.#toldFailure) return undefined;
    this.#toldFailure = failure;
    return NOT_RUNNING;
  }
}

/** @param {import("./payloads.js").Caller} caller */
function recipient({ sessionKey, channel, senderId }) {
  return JSON.stringify([sessionKey, channel, senderId]);
}
