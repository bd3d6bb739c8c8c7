/** @file What each view loads. */

import { call } from "./api.js";
import { command } from "./details.js";
import { count, longDay } from "./format.js";
import { agendaLead, budgetLead, searchLead } from "./leads.js";

/**
 * @typedef {{since: string, until: string}} Week
 *
 * @typedef {object} Entry A row. That of an item also has the fields of a `QueuedItem`.
 * @property {string} id
 * @property {string} group The heading that it stands under.
 * @property {string} [aside] Why it is in this view.
 * @property {object} [item]
 * @property {object} [omission]
 * @property {{text: string, message: string | null}} [passage] Of a message or a note.
 *
 * @typedef {object} Page
 * @property {Entry[]} entries
 * @property {string} nothing What an empty list says.
 * @property {boolean} [hasMore]
 * @property {import("./dom.js").Child[]} [lead] What stands above the rows.
 *
 * @typedef {(place: import("./place.js").Place, week: Week | null, loaded: Entry[]) => Promise<Page>} Load
 */

/** @type {Record<string, Load>} */
export const VIEWS = { unchecked, all, omitted, rules, agenda, search };

/** Whether a view shows one week. */
export const isWeekly = ({ view, time }) => ["unchecked", "all", "omitted"].includes(view) && !time;

/** These may call a paid model, so they are not loaded again unasked. */
export const isCostly = ({ view, prompt }) => view === "search" || Boolean(prompt);

/** @returns {Entry} */
export function entryOf(queued) {
  const { id, held, day } = queued.item;
  return { id, group: held ? "Held until you approve" : longDay(day), ...queued };
}

async function docket(parameters, loaded, nothing) {
  const page = await call("docket", { ...parameters, seen: loaded.map(({ id }) => id) });
  return { entries: page.cases.map(entryOf), hasMore: page.has_more, nothing };
}

/** @type {Load} */
function unchecked(place, week, loaded) {
  const nothing = "Nothing in this week waits for a verdict. New items appear here after each flush.";
  return docket({ ...week, unchecked: true }, loaded, nothing);
}

/** @type {Load} */
function all({ kind, project, status, time }, week, loaded) {
  const when = time ? "" : " in this week";
  const nothing =
    kind || project || status
      ? `No item${when} passes these filters.`
      : `Nothing was saved${when}. If you expected something, run \`${command("doctor")}\`.`;
  return docket({ ...(!time && week), unchecked: false, kind, project, status }, loaded, nothing);
}

/** @type {Load} */
async function omitted(place, week, loaded) {
  const page = await call("omissions", { ...week, offset: loaded.length });
  return {
    entries: page.omissions.map((omission) => ({ id: omission.id, group: longDay(omission.said), omission })),
    hasMore: page.has_more,
    nothing: "In this week no item was rejected, and every flush found something to keep.",
  };
}

/** @type {Load} */
async function rules({ prompt = "" }) {
  const briefing = await call("briefing", { prompt });
  const lines = (group, some) =>
    some.map((line) => ({ ...line, group, aside: `${count(line.tokens, "token")} · ${line.reason}` }));
  const entries = await withItems([
    ...lines("Given with the first message", briefing.brief),
    ...lines("Standing rules", briefing.rules),
    ...briefing.unfitted.map((item) => ({ item, group: "No room in the budget: pin one to put it first" })),
    ...lines("Also given to a new session", briefing.opening),
  ]);
  const nothing = "There are no standing rules yet. Your constraints, preferences and corrections become them.";
  return { entries, lead: budgetLead(briefing, prompt), nothing };
}

/** @type {Load} */
async function agenda() {
  const { overdue, due, open } = await call("agenda");
  const groups = { Overdue: overdue, "Due within a week": due, "Open, with no date": open };
  const linesOf = ([group, loops]) => loops.map(({ id }) => ({ group, item: id }));
  const lines = Object.entries(groups).flatMap(linesOf);
  return { entries: await withItems(lines), lead: agendaLead(), nothing: "Nothing is open, or due this week." };
}

/** @type {Load} */
async function search({ q: query = "" }) {
  const hits = await call("search", { query });
  // Words such as "it" leave nothing to follow, which is no fault of the search.
  const diagnosis = await call("inquire", { query }).catch((error) => ({ error }));
  const found = hits.map(({ text, item, message, path, line, date, speaker, outdated }) => {
    const origin = item ? [] : [message ? "conversation" : `${path}:${line}`, speaker];
    const aside = [date, ...origin, !item && outdated && `history: ${outdated}`].filter(Boolean).join(" · ");
    return { text, item, message, aside, group: "Best matches first" };
  });
  return { entries: await withItems(found), lead: searchLead(query, diagnosis), nothing: "Nothing matches." };
}

/**
 * A line that is an item becomes that item, with all that can be done to it.
 * @param {{group: string, aside?: string, item: string | null, text?: string, message?: string | null}[]} lines
 * @returns {Promise<Entry[]>}
 */
async function withItems(lines) {
  const found = await call("cases", { ids: lines.map(({ item }) => item).filter(Boolean) });
  const cases = new Map(found.map((each) => [each.item.id, each]));
  return lines.flatMap(({ group, aside, item, text, message }, at) => {
    if (!item) return { id: `passage-${at + 1}`, group, aside, passage: { text, message } };
    return cases.has(item) ? { id: item, group, aside, ...cases.get(item) } : [];
  });
}
