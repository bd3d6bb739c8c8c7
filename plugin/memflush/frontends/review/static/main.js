/** @file Wires the page: which week and view are on show, and what follows the selection. */

import { call, Latest } from "./api.js";
import { SessionChart } from "./chart.js";
import { announce, byId, fill, html } from "./dom.js";
import { count, number, span } from "./format.js";
import { listenForKeys } from "./keys.js";
import { List } from "./list.js";
import { trialSteps } from "./trial.js";
import { Verdicts } from "./verdicts.js";
import { VIEWS } from "./views.js";

const narrow = matchMedia("(max-width: 760px)");
const detail = byId("detail");
const prompt = byId("search").elements.prompt;
const tabs = byId("views").querySelectorAll("button");
const latest = { week: new Latest(), detail: new Latest(), trial: new Latest() };

const chart = new SessionChart();
const list = new List({ selected: showDetail, changed: showProgress });
const verdicts = new Verdicts(list);
let week = null;
let view = "unchecked";

/** @param {string | null} until The week's last day, or null for the latest week. */
async function openWeek(until) {
  const isCurrent = latest.week.begin();
  const overview = await call("overview", { until });
  if (!isCurrent()) return;
  week = overview.week;
  fill(byId("workspace"), overview.workspace);
  byId("weeks").hidden = !week;
  if (week) {
    fill(byId("week"), span(week));
    byId("earlier").disabled = !week.earlier;
    byId("later").disabled = !week.later;
  }
  const pending = overview.pending_messages;
  announce(pending > 0 ? `${count(pending, "message")} not flushed yet.` : "");
  chart.offer(overview.sessions);
  await openView(view);
}

/** @param {string} name */
async function openView(name) {
  view = name;
  latest.trial.begin();
  showPane(week ? "list" : "welcome");
  if (week) await list.open(VIEWS[view], week);
}

/** @param {"welcome" | "list" | "trial"} pane */
function showPane(pane) {
  byId("welcome").hidden = pane !== "welcome";
  byId("bench").hidden = pane === "welcome";
  byId("panes").hidden = byId("progress").hidden = pane !== "list";
  byId("trial").hidden = pane !== "trial";
  for (const tab of tabs) tab.ariaPressed = String(pane === "list" && tab.dataset.view === view);
  verdicts.offer(pane === "list" && view !== "omitted");
}

async function showDetail() {
  const isCurrent = latest.detail.begin();
  const entry = list.selected;
  // Another item's source must not pass for this one's while it loads.
  detail.ariaBusy = "true";
  placeDetail();
  const shown = entry ? await VIEWS[view].detail(entry) : { parts: [], session: null, position: null };
  if (!isCurrent()) return;
  fill(detail, ...shown.parts).ariaBusy = "false";
  detail.scrollTop = 0;
  revealQuote();
  await chart.show(shown.session, shown.position);
}

/** On a phone the whole page has to scroll, which waits until the user has picked a row. */
function revealQuote() {
  if (narrow.matches && !list.selectedRow?.contains(document.activeElement)) return;
  if (narrow.matches) list.selectedRow.scrollIntoView({ block: "start" });
  else detail.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

/** Beside the list, or on a phone under its row. */
function placeDetail() {
  const home = (narrow.matches && list.selectedRow) || byId("panes");
  if (detail.parentElement !== home) home.append(detail);
}

function showProgress() {
  const items = list.entries.filter((entry) => entry.item);
  const checked = items.filter(({ item }) => item.verdict).length;
  const isDone = checked === items.length && !list.hasMore;
  const progress = `${number(checked)} of ${number(items.length)}${list.hasMore ? "+" : ""} checked`;
  fill(byId("progress"), items.length > 0 && progress).classList.toggle("done", isDone);
  verdicts.refresh();
}

async function tryPrompt(event) {
  event.preventDefault();
  const isCurrent = latest.trial.begin();
  fill(byId("trial"), html("p.note", "Recalling…"));
  showPane("trial");
  const endWait = () => isCurrent() && fill(byId("trial"));
  const trial = await call("trial", { prompt: prompt.value }).finally(endWait);
  if (!isCurrent()) return;
  fill(byId("trial"), ...trialSteps(trial));
  announce(trial.brief ? "Something would be recalled." : "Nothing would be recalled.");
}

/** From the search box, a trial or the editor. */
function backToList() {
  prompt.blur();
  byId("editor").reset();
  if (!byId("trial").hidden) showPane(week ? "list" : "welcome");
  list.focus();
}

const move = (step) => () => byId("panes").hidden || list.move(step);
const give = (action) => () => verdicts.give(action);
const press = (button) => () => button.click();

listenForKeys(
  { j: move(1), k: move(-1), arrowdown: move(1), arrowup: move(-1) },
  {
    y: give("keep"),
    e: give("edit"),
    d: give("drop"),
    r: give("resolve"),
    p: give("promote"),
    s: () => verdicts.togglePin(),
    u: () => verdicts.undo(),
    1: press(tabs[0]),
    2: press(tabs[1]),
    3: press(tabs[2]),
    "[": press(byId("earlier")),
    "]": press(byId("later")),
    "/": () => prompt.select(),
    escape: backToList,
  },
);
for (const tab of tabs) tab.addEventListener("click", () => openView(tab.dataset.view));
for (const side of ["earlier", "later"]) {
  byId(side).addEventListener("click", () => week && openWeek(week[side]));
}
byId("search").addEventListener("submit", tryPrompt);
narrow.addEventListener("change", placeDetail);
addEventListener("unhandledrejection", ({ reason }) => announce(reason.message, { isError: true }));

openWeek(null).finally(() => (document.querySelector("main").ariaBusy = "false"));
