/** @file The pane beside the list: what an entry rests on. Any message in it can be saved as an item. */

import { call, setup } from "./api.js";
import { button, html, words } from "./dom.js";
import { addItem } from "./editor.js";
import { clock, count, moment, shortDay } from "./format.js";
import { link, placeOfItem } from "./place.js";
import { badge, facts } from "./rows.js";

/** @typedef {{session?: string | null, position?: number | null, parts: import("./dom.js").Child[]}} Detail */

/**
 * A command line that reaches this page's memory.
 * @param {string} own Such as "reflush 3".
 */
export const command = (own) => [setup.invocation.program, own, setup.invocation.options].join(" ").trim();

/**
 * @param {import("./views.js").Entry | undefined} entry
 * @returns {Promise<Detail>}
 */
export async function detailOf(entry) {
  if (!entry) return { parts: [] };
  if (entry.item) return itemDetail(entry);
  return entry.omission ? omissionDetail(entry.omission) : passageDetail(entry.passage);
}

async function itemDetail({ item, promoted_to }) {
  const [evidence, history] = await Promise.all([
    call("source", { message: item.message, quote: item.quote }),
    item.replaces || item.successor ? call("history", { id: item.id }) : [],
  ]);
  const place = [`${item.path}:${item.line}`, `^${item.id}`, promoted_to && `copied to ${promoted_to}`];
  // What was typed on its own has no conversation to chart.
  return detail(evidence.excerpts.length === 1 ? {} : evidence, [
    item.doubt && html("h3", "In doubt"),
    item.doubt && words(`It stands in the source's own words, because ${item.doubt}`),
    item.other_texts.length > 0 && html("h3", "Another copy of its line says"),
    ...item.other_texts.map((text) => html("blockquote", words(text))),
    history.length > 1 && html("h3", "History"),
    history.length > 1 && html("ol.history", ...history.map((step) => historyStep(step, item))),
    html("h3", "Source"),
    conversation(evidence),
    html("p.note", facts(...place)),
  ]);
}

function historyStep(step, selected) {
  const isSelected = step.id === selected.id;
  const heading = html("div.meta", facts(shortDay(step.day)), badge(step.status));
  const text = words(isSelected ? step.text : link(placeOfItem(step.id), step.text));
  const element = html(`li.entry.${step.status}`, heading, text);
  return Object.assign(element, { ariaCurrent: isSelected ? "step" : null });
}

async function omissionDetail({ outcome, flush, message, quote, text }) {
  const evidence = await (message ? call("source", { message, quote }) : call("range", { flush }));
  const isUnfounded = quote && !message;
  const retry = command(outcome === "failed" ? "flush" : `reflush ${flush}`);
  return detail(evidence, [
    isUnfounded && html("h3", "What the model quoted"),
    isUnfounded && html("blockquote", words(quote)),
    html("h3", message ? "Source" : "What the model read"),
    conversation(evidence, text),
    html("p.note", "To show these messages to a model again: ", html("code", retry)),
  ]);
}

async function passageDetail({ text, message }) {
  if (!message) {
    const note = html("p.note", "This is no item, so it has no verdicts. Change it in its note.");
    return { parts: [html("h3", "From your notes"), html("blockquote", words(text)), note] };
  }
  const evidence = await call("source", { message, quote: text });
  return detail(evidence, [html("h3", "Conversation"), conversation(evidence)]);
}

/** @returns {Detail} */
const detail = ({ session, position }, parts) => ({ session, position, parts });

/** @param {string} [proposed] What a model had made of the source. */
function conversation({ excerpts, left_out }, proposed) {
  if (excerpts.length === 0) return html("p.note", "The journal has no copy of these words.");
  const rest = left_out > 0 && html("li.note", `And ${count(left_out, "more message")}.`);
  const time = shortDay(excerpts[0].at) === shortDay(excerpts.at(-1).at) ? clock : moment;
  return html("ol.conversation", ...excerpts.map((each) => excerpt(each, time, proposed)), rest);
}

function excerpt({ speaker, at, before, quote, after, is_source, message }, time, proposed) {
  const [said, whole] = [words(before, quote && html("mark", quote), after), before + quote + after];
  const save = button("Save as item", () => {
    const marked = said.contains(getSelection().anchorNode) && getSelection().toString();
    addItem({ text: marked || (is_source && proposed) || whole, message, quote: whole });
  });
  const heading = html("div.meta", html("b", speaker === "owner" ? "you" : speaker), facts(time(at)), save);
  return html(is_source ? "li.source" : "li", heading, said);
}
