/** @file What stands above a view's rows, such as why a search is not remembered. */

import { button, html, prose, words } from "./dom.js";
import { addItem } from "./editor.js";
import { count, label, number } from "./format.js";
import { link, placeOfItem } from "./place.js";
import { badge, facts } from "./rows.js";

/** @typedef {import("./dom.js").Child} Child */

const FATES = { given: "given", crowded_out: "outranked", refused: "refused", unread: "not read" };

/**
 * @param {string} query
 * @param {{ok?: boolean, checks?: object[], error?: Error}} diagnosis
 * @returns {Child[]}
 */
export function searchLead(query, { ok, checks, error }) {
  if (error) return [html("p.note", ...prose(error.message))];
  const faults = checks.filter(({ level }) => level === "fault");
  const fixes = faults.flatMap(({ found, fix }) => [words(found), html("p.note", ...prose(fix))]);
  const links = checks.map(({ name, found }) => html("li", html("b", label(name)), words(found)));
  return [
    html(ok ? "h2.good" : "h2.bad", ok ? "The agent would recall this" : "Why this is not remembered"),
    ...fixes,
    links.length > 1 && fold("Follow it step by step", html("ol.steps", ...links)),
    html(
      "div.choices",
      !ok && button("Add it as an item", () => addItem({ text: query })),
      link({ view: "rules", prompt: query }, "Try it as a prompt"),
    ),
  ];
}

/**
 * @param {object} briefing A `Briefing` of `memflush.curation.trial`.
 * @param {string} prompt
 * @returns {Child[]}
 */
export function budgetLead({ budget, tokens, trial }, prompt) {
  const meter = Object.assign(html("meter"), { max: budget, value: tokens, ariaLabel: "Budget" });
  const used = `Standing rules take ${number(tokens)} of ${count(budget, "token")}`;
  return [
    ...(prompt ? trialSteps(trial) : []),
    html("div.budget", html("b", budget ? used : "Standing rules are turned off"), budget > 0 && meter),
    !prompt && html("p.note", "The setting recall.standingTokens is the budget. What MEMORY.md has is not given twice."),
  ];
}

/** @returns {Child[]} */
export function agendaLead() {
  const later = link({ view: "all", kind: "task", status: "live", time: "any" }, "All tasks, with later ones");
  return [html("div.choices", button("New task", () => addItem({ kind: "task" })), later)];
}

function trialSteps(trial) {
  const notices = [...trial.notices, ...(trial.timed_out ? ["The deadline cut it short."] : [])];
  const steps = html(
    "ol.steps",
    step("Gate", gate(trial)),
    trial.query && step("Selector", selector(trial), html("ol.contenders", ...trial.contenders.map(contender))),
    trial.brief && step("Brief", "The agent would be given this.", html("pre", trial.brief)),
  );
  const took = html("p.note", `It took ${number(trial.milliseconds)} ms. A trial does not count as a recall.`);
  return [
    html(trial.brief ? "h2.good" : "h2", `${trial.brief ? "Something" : "Nothing"} would be recalled for it`),
    ...notices.map((notice) => html("p.note", notice)),
    fold("How recall chose", steps, took),
  ];
}

const fold = (title, ...children) => html("details", html("summary", title), ...children);
const step = (title, text, body) => html("li", html("b", title), html("div", html("p", text), body));

function gate({ query, cue }) {
  return query ? `Open, as ${cue}. It searched for “${query}”.` : `Shut, as ${cue}.`;
}

function selector({ selector, contenders }) {
  if (contenders.length === 0) return "The search found nothing to judge.";
  const given = contenders.filter(({ fate }) => fate === "given").length;
  const rule = "A margin of 0 or more passes, and then near misses can come along.";
  const judge = selector ? ` Judged by ${selector}. ${rule}` : "";
  return `${number(given)} of ${count(contenders.length, "candidate")} chosen.${judge}`;
}

function contender({ hit, margin, fate }) {
  const place = hit.message && !hit.item ? "conversation" : `${hit.path}:${hit.line}`;
  return html(
    `li.${fate}`,
    html("span.margin", margin !== null && `${margin < 0 ? "−" : "+"}${Math.abs(margin).toFixed(1)}`),
    html(
      "div",
      html("div.meta", facts(hit.date, place, hit.speaker), badge(FATES[fate], fate)),
      words(hit.item ? link(placeOfItem(hit.item), hit.text) : hit.text),
    ),
  );
}
