// Who is behind a subagent's or a scheduled job's run, and who will read its output.

import { callerOf, isFromPerson } from "./payloads.js";

const JOB_IN_KEY = /^agent:[^:]+:cron:([^:]+)/;
const WRAPPERS = [
  /\[Subagent Task\]\s(.*?)(?:\nBegin\. Execute the assigned task|$)/s,
  /^\[cron:.*?\] (.*?)(?:\nCurrent time: |$)/s,
];
const LOOKUP_MS = 1_000;

/** The host reports its turn as a user's, and not every one has it in its key. @param {any} context @param {string} prompt */
export function isSubagent({ sessionKey }, prompt) {
  return Boolean(sessionKey?.includes(":subagent:")) || prompt.includes("[Subagent Context]");
}

/** Without the host's words around it, for which recall would stay shut. @param {string} prompt */
export function taskIn(prompt) {
  return (WRAPPERS.map((wrapper) => wrapper.exec(prompt)).find(Boolean)?.[1] ?? prompt).trim();
}

/**
 * Empty where that cannot be told, and for every other kind of run.
 * @param {any} context That of `before_prompt_build`.
 * @param {string} prompt
 * @param {{runtime: any, runs: import("./runs.js").Runs, getCron?: () => any}} host
 * @returns {Promise<import("./payloads.js").Caller[]>}
 */
export async function audienceOf(context, prompt, { runtime, runs, getCron }) {
  if (context.trigger === "cron") return audienceOfJob(context, await jobOf(context, getCron?.()));
  if (!isFromPerson(context)) return [];
  if (!isSubagent(context, prompt)) return [callerOf(context)];
  const { agentId, sessionKey } = context;
  const entry = runtime.agent.session.getSessionEntry({ agentId, sessionKey });
  // Several chats can share the parent's session, so the run that counts is the one from the same chat.
  return runs.audienceIn(entry?.spawnedBy, context);
}

/** A webhook's run also counts as cron, and has no job. @param {any} context @param {any} cron */
async function jobOf(context, cron) {
  const id = context.jobId ?? JOB_IN_KEY.exec(context.sessionKey ?? "")?.[1];
  if (!id || !cron) return undefined;
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(reject, LOOKUP_MS, new Error("the scheduler did not list its jobs in time"));
  });
  const jobs = await Promise.race([cron.list({ includeDisabled: true }), late]).finally(() => clearTimeout(timer));
  return jobs.find((job) => job.id === id);
}

/** @param {any} context @param {any} job */
function audienceOfJob({ agentId, sessionKey, channel, chatId }, job) {
  // A job with a declaration is a plugin's or the host's own.
  if (!job || job.declarationKey || job.delivery?.mode === "webhook" || job.delivery?.completionDestination) return [];
  // The host has resolved the route by now. A direct chat has the address of its person, and a group of nobody.
  const route = channel && { channel, address: chatId, senderId: chatId };
  const sessions = [job.owner?.sessionKey, job.sessionKey].filter(Boolean);
  return [{ agent: agentId, sessionKey, ...route }, ...sessions.map((key) => ({ sessionKey: key }))];
}
