// Brings word of a lasting failure, or of a proposal, to the owner's chat.
//
// Adding it to a reply would take the `reply_payload_sending` hook, and the host turns off the live
// previews of every reply once any plugin registers that.

import { callerOf, chatOf } from "./payloads.js";

/** Says nothing of the cause, since without Python nobody can tell whether the chat is private. */
const NOT_RUNNING = "memflush is not running, so nothing is being saved to memory. Send /memflush to see why.";

export class Notices {
  /** @type {Map<string, string>} By chat, since one session can hold the chats of several people. */
  #forAgent = new Map();
  /** @type {string | undefined} */
  #toldFailure;

  /**
   * Sends the person who began this turn whatever there is to tell them.
   * @param {import("./supervisor.js").Supervisor} supervisor
   * @param {any} context The hook's, with `senderIsOwner` added.
   * @param {any} runtime The host's `api.runtime`.
   */
  async tell(supervisor, context, runtime) {
    const caller = callerOf(context);
    caller.isOwner ??= seemsOwner(caller, runtime.config.current()) || undefined;
    const text = supervisor.failure
      ? this.#outage(supervisor.failure, caller)
      : await supervisor.request("turn", { caller, run: context.runId });
    if (!text) return;
    let sent = false;
    try {
      sent = await supervisor.outsideHooks(send, runtime, context, text);
    } finally {
      if (!sent) this.#forAgent.set(chatOf(caller), text);
    }
  }

  /**
   * A plugin cannot write to the web chat or the terminal, so there the agent is asked to.
   * @param {import("./payloads.js").Caller} caller
   * @returns {string | undefined}
   */
  takeForPrompt(caller) {
    const text = this.#forAgent.get(chatOf(caller));
    this.#forAgent.delete(chatOf(caller));
    return text && `Begin your reply by giving the user this notice from the memory plugin: ${JSON.stringify(text)}`;
  }

  /** @param {string} failure @param {import("./payloads.js").Caller} caller */
  #outage(failure, caller) {
    if (!caller.isOwner || failure === this.#toldFailure) return undefined;
    this.#toldFailure = failure;
    return NOT_RUNNING;
  }
}

/**
 * For a runtime that does not say. A client of the web chat holds the gateway's token.
 * @param {import("./payloads.js").Caller} caller @param {any} config
 */
function seemsOwner({ channel, senderId }, config) {
  const owners = (config.commands?.ownerAllowFrom ?? []).map(String);
  return channel === "webchat" || owners.includes(senderId) || owners.includes(`${channel}:${senderId}`);
}

/** @param {any} runtime @param {any} context @param {string} text @returns {Promise<boolean>} */
async function send(runtime, { channel, chatId, accountId }, text) {
  const outbound = chatId && (await runtime.channel.outbound.loadAdapter(channel));
  if (!outbound?.sendText) return false;
  await outbound.sendText({ cfg: runtime.config.current(), to: chatId, accountId, text: `⚠️ ${text}` });
  return true;
}
