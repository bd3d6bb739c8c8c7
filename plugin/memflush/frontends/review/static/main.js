/** @file Wires the page: it shows the place in its address, and follows the selection and the disk. */

import { call, inTurn, Latest, setup } from "./api.js";
import { SessionChart } from "./chart.js";
import { command, detailOf } from "./details.js";
import { announce, byId, fill } from "./dom.js";
import { addItem } from "./editor.js";
import { count, label, number, span } from "./format.js";
import { listenForKeys } from "./keys.js";
import { List } from "./list.js";
import { go, here, noteSelection } from "./place.js";
import { Verdicts } from "./verdicts.js";
import { isCostly, isWeekly, VIEWS } from "./views.js";

const POLL_MS = 1000;

const narrow = matchMedia("(max-width: 760px)");
const [main, detail, filters] = [document.querySelector("main"), byId("detail"), byId("filters")];
const query = byId("search").elements.q;
const prompt = byId("try").elements.prompt;
const tabs = [...byId("views").querySelectorAll("button")];
const latest = { place: new Latest(), detail: new Latest() };

const chart = new SessionChart();
const list = new List({ selected: showDetail, picked: () => verdicts.forgetLast(), changed: showProgress });
const verdicts = new Verdicts(list);
/** @type {import("./place.js").Place} */
let place;
let week = null;
let revision = null;

function open() {
  const isCurrent = latest.place.begin();
  place = { ...here(), view: Object.hasOwn(VIEWS, here().view) ? here().view : "unchecked" };
  const opened = place;
  verdicts.forgetLast();
  list.close();
  showPlace();
  return inTurn(async () => {
    if (!isCurrent()) return;
    revision = await call("revision");
    const overview = await call("overview", { until: opened.week });
    if (!isCurrent()) return;
    showOverview(overview);
    const pending = overview.pending_messages;
    announce(pending > 0 ? `${count(pending, "message")} not flushed yet.` : "");
    chart.offer(overview.sessions);
    const load = (loaded) => VIEWS[opened.view](opened, week, loaded);
    await list.open({ load, isCostly: isCostly(opened) }, opened.item);
  }).finally(() => (main.ariaBusy = "false"));
}

/** A flush, an editor or another window may have changed the notes. */
async function follow() {
  const now = await call("revision");
  if (now === revision) return;
  const overview = await call("overview", { until: place.week });
  showOverview(overview);
  await list.refresh();
  if (isWeekly(place)) await chart.renew(overview.sessions);
  revision = now;
}

function poll() {
  const followed = document.hidden ? Promise.resolve() : inTurn(follow);
  followed.finally(() => setTimeout(poll, POLL_MS));
}

function showPlace() {
  for (const tab of tabs) tab.ariaPressed = String(tab.dataset.view === place.view);
  document.body.classList.toggle("weekly", isWeekly(place));
  filters.hidden = place.view !== "all";
  byId("try").hidden = place.view !== "rules";
  query.value = place.q ?? "";
  prompt.value = place.prompt ?? "";
}

function showOverview({ workspace, projects, ...overview }) {
  week = overview.week;
  fill(byId("workspace"), workspace);
  byId("welcome").hidden = Boolean(week) || place.view !== "unchecked";
  byId("bench").hidden = !byId("welcome").hidden;
  byId("weeks").hidden = !week;
  if (week) {
    fill(byId("week"), span(week));
    byId("earlier").disabled = !week.earlier;
    byId("later").disabled = !week.later;
  }
  fill(byId("projects"), ...projects.map((name) => new Option(name)));
  const { kind, project, status, time } = filters.elements;
  offer(kind, setup.kinds, label);
  offer(project, projects, String);
  offer(status, setup.states, label);
  time.value = place.time ? "any" : "";
}

/** A filter's choices. They are left alone if they can be, since the menu may be open. */
function offer(select, names, labelOf) {
  const chosen = place[select.name] ?? "";
  const values = [...new Set(["", ...names, chosen])];
  if (values.join() !== [...select.options].map(({ value }) => value).join() || select.length === 0) {
    fill(select, ...values.map((value) => new Option(value ? labelOf(value) : `Any ${select.name}`, value)));
  }
  select.value = chosen;
}

async function showDetail() {
  const isCurrent = latest.detail.begin();
  // Another item's source must not pass for this one's while it loads.
  detail.ariaBusy = "true";
  placeDetail();
  noteSelection(list.selected?.id);
  const { parts, session = null, position = null } = await detailOf(list.selected);
  if (!isCurrent()) return;
  fill(detail, ...parts).ariaBusy = "false";
  detail.scrollTop = 0;
  revealQuote();
  if (isWeekly(place)) await chart.show(session, position);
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
  const items = ["unchecked", "all"].includes(place.view) ? list.entries : [];
  const checked = items.filter(({ item }) => item.verdict).length;
  const isDone = checked === items.length && !list.hasMore;
  const progress = `${number(checked)} of ${number(items.length)}${list.hasMore ? "+" : ""} checked`;
  fill(byId("progress"), items.length > 0 && progress).classList.toggle("done", isDone);
  verdicts.refresh();
}

/** @param {(fields: object) => import("./place.js").Place} placeOf */
const goOnSubmit = (placeOf) => (event) => {
  event.preventDefault();
  document.activeElement.blur(); // which puts a phone's keyboard away, and frees the keys for the rows
  go(placeOf(Object.fromEntries(new FormData(event.target))));
};

const move = (step) => () => list.move(step);
const press = (name) => () => verdicts.press(name);
const click = (button) => () => button.click();

listenForKeys(
  { j: move(1), k: move(-1), arrowdown: move(1), arrowup: move(-1) },
  {
    y: press("keep"),
    e: press("edit"),
    d: press("drop"),
    r: press("resolve"),
    p: press("promote"),
    s: press("pin"),
    u: press("undo"),
    n: () => addItem(),
    ...Object.fromEntries(tabs.map((tab, at) => [at + 1, click(tab)])),
    "[": click(byId("earlier")),
    "]": click(byId("later")),
    "/": () => query.select(),
    escape() {
      document.activeElement.blur();
      list.focus();
    },
  },
);
for (const tab of tabs) tab.addEventListener("click", () => go({ view: tab.dataset.view, week: place.week }));
for (const side of ["earlier", "later"]) {
  const step = () => week && isWeekly(place) && go({ ...place, week: week[side], item: "" });
  byId(side).addEventListener("click", step);
}
filters.addEventListener("change", ({ target }) => go({ ...place, [target.name]: target.value, item: "" }));
byId("search").addEventListener("submit", goOnSubmit(({ q }) => ({ view: "search", q })));
byId("try").addEventListener("submit", goOnSubmit(({ prompt }) => ({ view: "rules", prompt })));
byId("add").addEventListener("click", () => addItem());
for (const code of document.querySelectorAll("[data-command]")) fill(code, command(code.dataset.command));
byId("editor").addEventListener("added", () => verdicts.forgetLast());
byId("editor").addEventListener("close", () => list.focus());
narrow.addEventListener("change", placeDetail);
addEventListener("popstate", open);
addEventListener("unhandledrejection", ({ reason }) => announce(reason.message, { isError: true }));

open().finally(poll);
