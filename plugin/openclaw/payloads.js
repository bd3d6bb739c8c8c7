// The host's objects, cut down to what Python needs.

import { createRequire } from "node:module";

/** The parts of openclaw.json that settings are read from, besides the plugin's own entry. */
export const CONFIG_SECTIONS = ["agents", "bindings", "commands", "memory", "memorySearch", "models", "session"];

const CREDENTIALS = new Set(["apiKey", "auth", "env", "headers", "password", "request", "token"]);

const sdk = loadSdk();

/**
 * @typedef {object} Caller
 * @property {string} [agent]
 * @property {string} [sessionKey]
 * @property {string} [sessionId]
 * @property {string} [channel]
 * @property {string} [address] That of the chat on its channel.
 * @property {string} [senderId]
 * @property {boolean} [isOwner] Absent where the host does not say.
 * @property {string[]} [scopes] Those of a gateway client, such as the web chat.
 */

/** @param {Record<string, any>} config */
export function configFor(config) {
  const sections = CONFIG_SECTIONS.map((name) => [name, withoutCredentials(config[name])]);
  return { ...Object.fromEntries(sections), plugins: { entries: { memflush: config.plugins?.entries?.memflush } } };
}

/** The one that `memflush install` has named. @param {Record<string, any>} config @returns {string | undefined} */
export function pythonOf(config) {
  return config.plugins?.entries?.memflush?.config?.python;
}

/**
 * The host's grant guards only its hooks, but Python reads the transcripts itself, and so has to mind it too.
 * Whoever ran `memflush install` was asked then. @param {Record<string, any>} config
 */
export function mayRead(config) {
  return config.plugins?.entries?.memflush?.hooks?.allowConversationAccess ?? Boolean(pythonOf(config));
}

/** @param {string} hook @param {any} event @param {any} context */
export function eventOf(hook, event, context) {
  return {
    hook,
    agent: context.agentId,
    sessionId: context.sessionId ?? event.sessionId,
    sessionKey: context.sessionKey ?? event.sessionKey,
    reason: event.reason,
    trigger: context.trigger,
    contextWindow: event.contextTokenBudget ?? context.contextTokenBudget,
  };
}

/** @param {any} context That of a tool, a command or a hook, which name the same things differently. @returns {Caller} */
export function callerOf(context) {
  const caller = {
    agent: context.agentId,
    sessionKey: context.sessionKey,
    sessionId: context.sessionId,
    channel: context.messageChannel ?? context.channel,
    address: context.deliveryContext?.to ?? context.from ?? context.chatId,
    senderId: context.requesterSenderId ?? context.senderId,
    isOwner: context.senderIsOwner,
    scopes: context.gatewayClientScopes,
  };
  return { ...caller, isOwner: caller.isOwner ?? isListedOwner(caller, context.accountId) };
}

/**
 * The host tells neither a command nor a prompt who the owner is, so this puts the question to its own rules,
 * in which each channel has its spellings. Only a yes is final: the host knows more of a sender than their id.
 * @param {Caller} caller @param {string} [accountId] @returns {true | undefined}
 */
function isListedOwner({ channel, senderId }, accountId) {
  if (!sdk || !senderId || !channel || channel === "webchat") return undefined;
  const ctx = { Provider: channel, AccountId: accountId, SenderId: senderId };
  const verdict = sdk.resolveCommandAuthorization({ ctx, cfg: sdk.getRuntimeConfig(), commandAuthorized: false });
  return verdict.senderIsOwner || undefined;
}

/** The host resolves these names while it loads a plugin. Without them, Python reads the list of owners itself. */
function loadSdk() {
  const require = createRequire(import.meta.url);
  try {
    const { resolveCommandAuthorization } = require("openclaw/plugin-sdk/command-auth-native");
    const { getRuntimeConfig } = require("openclaw/plugin-sdk/runtime-config-snapshot");
    return { resolveCommandAuthorization, getRuntimeConfig };
  } catch {
    return undefined;
  }
}

/** Tells apart the chats that share a session. @param {Caller} caller */
export function chatOf({ sessionKey, channel, address, senderId }) {
  return JSON.stringify([sessionKey, channel, address, senderId]);
}

/** False for heartbeats, cron runs and what agents send each other. @param {any} context A hook's. */
export function isFromPerson({ trigger, inputProvenance }) {
  return trigger === "user" && (inputProvenance?.kind ?? "external_user") === "external_user";
}

/** The turn in which an agent passes on what its subagent did. @param {any} context A hook's. */
export function isReport({ inputProvenance }) {
  return ["subagent_announce", "subagent_settle"].includes(inputProvenance?.sourceTool);
}

/** @param {unknown} value @param {string} [name] @returns {unknown} */
function withoutCredentials(value, name) {
  if (Array.isArray(value)) return value.map((element) => withoutCredentials(element));
  if (value === null || typeof value !== "object") return value;
  // The keys of `entries` and `providers` are names that the user chose.
  const named = name === "entries" || name === "providers";
  const kept = Object.entries(value).filter(([key]) => named || !CREDENTIALS.has(key));
  return Object.fromEntries(kept.map(([key, inner]) => [key, withoutCredentials(inner, key)]));
}
