/** @file What each list loads, and how its entries look in a row and in the source pane. */

import { call } from "./api.js";
import { html, words } from "./dom.js";
import { clock, count, longDay, moment, shortDay } from "./format.js";

/**
 * @typedef {{since: string, until: string}} Week
 * @typedef {{session: string | null, position: number | null, parts: import("./dom.js").Child[]}} Detail
 *
 * @typedef {object} View
 * @property {(week: Week, loaded: any[]) => Promise<{entries: any[], hasMore: boolean}>} load
 * @property {(entry: any) => string} id
 * @property {(entry: any) => string} group The heading that it stands under.
 * @property {(entry: any) => Node} row
 * @property {(entry: any) => Promise<Detail>} detail
 * @property {string} nothing What an empty list says.
 */

/** @type {Record<string, View>} */
export const VIEWS = {
  unchecked: items(true, "Nothing in this week waits for a verdict. New items appear here after each flush."),
  all: items(false, "Nothing was saved in this week. If you expected something, run memflush doctor."),
  omitted: {
    async load({ since, until }, loaded) {
      const page = await call("omissions", { since, until, offset: loaded.length });
      return { entries: page.omissions, hasMore: page.has_more };
    },
    id: (omission) => omission.id,
    group: (omission) => longDay(omission.said),
    row: omissionRow,
    detail: omissionDetail,
    nothing: "In this week no item was rejected, and no range was judged NO_FLUSH.",
  },
};

/** @returns {View} */
function items(unchecked, nothing) {
  return {
    async load({ since, until }, loaded) {
      const page = await call("docket", { since, until, unchecked, seen: loaded.map(({ item }) => item.id) });
      return { entries: page.cases, hasMore: page.has_more };
    },
    id: ({ item }) => item.id,
    group: ({ item }) => (item.held ? "Held until you approve" : longDay(item.day)),
    row: itemRow,
    detail: itemDetail,
    nothing,
  };
}

const badge = (text, tone = text) => html(`span.badge.${tone}`, text);
const facts = (...parts) => html("span.facts", parts.filter(Boolean).join(" · "));

function itemRow({ item, promoted_to }) {
  const standing = new Set([item.held && "held", item.verdict, item.status !== "live" && item.status]);
  return html(
    `div.entry.${item.status}`,
    html(
      "div.meta",
      html(`span.kind.${item.kind}`, item.kind.replace("_", " ")),
      facts(
        item.held && shortDay(item.day),
        item.speaker !== "owner" && `from ${item.speaker}`,
        item.chat !== "private" && `in ${item.chat}`,
        item.replaces && "replaces an earlier item",
      ),
      ...[...standing].filter(Boolean).map((each) => badge(each)),
      item.pinned && badge("pinned"),
      item.doubt && badge("in doubt", "doubt"),
      promoted_to && badge("promoted"),
    ),
    words(item.text || "Its text is no longer known."),
  );
}

async function itemDetail({ item, promoted_to }) {
  const [evidence, history] = await Promise.all([
    call("source", { message: item.message, quote: item.quote }),
    item.replaces || item.successor ? call("history", { id: item.id }) : [],
  ]);
  const place = [`${item.path}:${item.line}`, `^${item.id}`, promoted_to && `copied to ${promoted_to}`];
  return detail(evidence, [
    item.doubt && html("h3", "In doubt"),
    item.doubt && words(`It stands in the source's own words, because ${item.doubt}`),
    history.length > 1 && html("h3", "History"),
    history.length > 1 && html("ol.history", ...history.map((step) => historyStep(step, item))),
    html("h3", "Source"),
    conversation(evidence),
    html("p.note", facts(...place)),
  ]);
}

function historyStep(step, selected) {
  const heading = html("div.meta", facts(shortDay(step.day)), badge(step.status));
  const element = html(`li.entry.${step.status}`, heading, words(step.text));
  if (step.id === selected.id) element.ariaCurrent = "step";
  return element;
}

function omissionRow({ outcome, said, model, messages, reason, text }) {
  const [label, sentence] = {
    rejected: ["rejected", text],
    no_flush: ["NO_FLUSH", `Nothing new to keep in ${count(messages, "message")}.`],
    failed: ["failed", `Still pending: ${count(messages, "message")}.`],
  }[outcome];
  return html(
    "div.entry",
    html("div.meta", html(`span.kind.${outcome}`, label), facts(clock(said), model)),
    words(sentence),
    reason && html("p.note", reason),
  );
}

async function omissionDetail({ outcome, flush, message, quote }) {
  const evidence = await (message ? call("source", { message, quote }) : call("range", { flush }));
  const isUnfounded = quote && !message;
  const retry = outcome === "failed" ? "memflush flush" : `memflush reflush ${flush}`;
  return detail(evidence, [
    isUnfounded && html("h3", "What the model quoted"),
    isUnfounded && html("blockquote", words(quote)),
    html("h3", message ? "Source" : "What the model read"),
    conversation(evidence),
    html("p.note", html("code", retry), " shows these messages to a model again."),
  ]);
}

/** @returns {Detail} */
const detail = ({ session, position }, parts) => ({ session, position, parts });

function conversation({ excerpts, left_out }) {
  if (excerpts.length === 0) return html("p.note", "The journal has no copy of these words.");
  const rest = left_out > 0 && html("li.note", `And ${count(left_out, "more message")}.`);
  const time = shortDay(excerpts[0].at) === shortDay(excerpts.at(-1).at) ? clock : moment;
  return html("ol.conversation", ...excerpts.map((each) => excerpt(each, time)), rest);
}

function excerpt({ speaker, at, before, quote, after, is_source }, time) {
  return html(
    is_source ? "li.source" : "li",
    html("div.meta", html("b", speaker === "owner" ? "you" : speaker), facts(time(at))),
    words(before, quote && html("mark", quote), after),
  );
}
