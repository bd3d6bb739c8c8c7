/** @file A recall, step by step: the gate, the selector, and what the agent would be given. */

import { html, words } from "./dom.js";
import { count, number } from "./format.js";

const NEAR_MISSES = 2;
const FATES = { given: "given", crowded_out: "outranked", refused: "refused", unread: "not read" };

/**
 * @param {object} trial A `Trial` of `memflush.curation.trial`.
 * @returns {import("./dom.js").Child[]}
 */
export function trialSteps(trial) {
  const notices = [...trial.notices, ...(trial.timed_out ? ["The deadline cut it short."] : [])];
  return [
    html(
      "ol.steps",
      step("Gate", gate(trial)),
      trial.query && step("Selector", selector(trial), contenders(trial)),
      step(
        "Brief",
        trial.brief ? "The agent would be given this." : "The agent would be given nothing.",
        trial.brief && html("pre", trial.brief),
      ),
    ),
    ...notices.map((notice) => html("p.note", notice)),
    html("p.note", `It took ${number(trial.milliseconds)} ms. A trial does not count as a recall.`),
  ];
}

const step = (title, text, body) => html("li", html("h2", title), html("div", html("p", text), body));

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

/** Those that were given and the nearest misses, with the rest folded away. */
function contenders({ contenders }) {
  const shown = contenders.findLastIndex(({ fate }) => fate === "given") + 1 + NEAR_MISSES;
  const listed = (some) => html("ol.contenders", ...some.map(contender));
  const rest = contenders.slice(shown);
  const folded = rest.length > 0 && html("details", html("summary", `${rest.length} more`), listed(rest));
  return html("div", listed(contenders.slice(0, shown)), folded);
}

function contender({ hit, margin, fate }) {
  const place = hit.message && !hit.item ? "conversation" : `${hit.path}:${hit.line}`;
  const origin = [hit.date, place, hit.speaker].filter(Boolean).join(" · ");
  return html(
    `li.${fate}`,
    html("span.margin", margin !== null && `${margin < 0 ? "−" : "+"}${Math.abs(margin).toFixed(1)}`),
    html(
      "div",
      html("div.meta", html("span.facts", origin), html(`span.badge.${fate}`, FATES[fate])),
      words(hit.text),
    ),
  );
}
