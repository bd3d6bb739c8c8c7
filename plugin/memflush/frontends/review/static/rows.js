/** @file How an entry looks in the list. */

import { html, words } from "./dom.js";
import { clock, count, label, shortDay } from "./format.js";

export const badge = (text, tone = text) => html(`span.badge.${tone}`, text);
export const facts = (...parts) => html("span.facts", parts.filter(Boolean).join(" · "));

/** @param {import("./views.js").Entry} entry */
export function rowOf(entry) {
  if (entry.item) return itemRow(entry);
  if (entry.omission) return omissionRow(entry.omission);
  return html("div.entry.passage", html("div.meta", facts(entry.aside)), words(entry.passage.text));
}

export function itemRow({ item, state = item.status, promoted_to, aside }) {
  const standing = new Set([item.held && "held", item.verdict, state !== "live" && state]);
  return html(
    `div.entry.${state}`,
    html(
      "div.meta",
      html(`span.kind.${item.kind}`, label(item.kind)),
      facts(
        aside,
        item.held && shortDay(item.day),
        item.speaker !== "owner" && `from ${item.speaker}`,
        item.chat !== "private" && `in ${item.chat}`,
        item.replaces && "replaces an earlier item",
      ),
      ...[...standing].filter(Boolean).map((each) => badge(each)),
      item.pinned && badge("pinned"),
      item.doubt && badge("in doubt", "doubt"),
      item.other_texts.length > 0 && badge("copies differ", "doubt"),
      promoted_to && badge("promoted"),
    ),
    words(item.text || "Its text is no longer known."),
  );
}

function omissionRow({ outcome, said, model, messages, reason, text }) {
  const [name, sentence] = {
    rejected: ["Rejected", text],
    no_flush: ["NO_FLUSH", `Nothing new to keep in ${count(messages, "message")}.`],
    failed: ["Failed", `Still pending: ${count(messages, "message")}.`],
  }[outcome];
  return html(
    "div.entry",
    html("div.meta", html(`span.kind.${outcome}`, name), facts(clock(said), model)),
    words(sentence),
    reason && html("p.note", reason),
  );
}
