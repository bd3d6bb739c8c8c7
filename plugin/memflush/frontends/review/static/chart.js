/** @file The chart of a session's context. It follows the selection, and a menu picks any other session. */

import { call, Latest } from "./api.js";
import { byId, fill, svg } from "./dom.js";
import { count, moment, number } from "./format.js";

const MARGIN = { top: 20, right: 9, bottom: 24, left: 9 };
const LABEL_WIDTH = 80;
const WIDE = 560;
const REASONS = {
  threshold: "at the threshold",
  bytes: "for a long transcript",
  compaction: "at a compaction",
  reset: "at a reset",
  idle: "after a pause",
  remember: "when asked to remember",
  manual: "on request",
  end: "at the end of the transcript",
};

export class SessionChart {
  #menu = byId("sessions");
  #plot = byId("plot");
  #latest = new Latest();
  #chart = null;
  #position = null;

  constructor() {
    this.#menu.addEventListener("change", () => this.show(this.#menu.value, null));
    new ResizeObserver(() => this.#draw()).observe(this.#plot);
  }

  /** @param {{session: string, key: string, last_said: string}[]} sessions */
  offer(sessions) {
    this.#latest.begin();
    this.#chart = null;
    byId("chart").hidden = sessions.length === 0;
    fill(this.#plot);
    fill(this.#menu, ...sessions.map((each) => option(each, each.last_said)));
  }

  /** After a change on disk: the same session and message, with what has come since. */
  async renew(sessions) {
    const session = this.#chart?.session;
    if (!sessions.some((each) => each.session === session)) {
      this.offer(sessions);
      return this.show(null, null);
    }
    fill(this.#menu, ...sessions.map((each) => option(each, each.last_said))).value = session;
    this.#chart = null;
    await this.show(session, this.#position);
  }

  /**
   * @param {string | null} session With none, the chart stays, or else shows the latest session.
   * @param {number | null} position The message to point at.
   */
  async show(session, position) {
    session ??= this.#menu.value;
    const isCurrent = this.#latest.begin();
    if (session && !this.#covers(session, position)) {
      const chart = await call("chart", { session, position });
      if (!isCurrent()) return;
      this.#chart = chart;
      // A held item can be from another week.
      if (![...this.#menu.options].some(({ value }) => value === session)) {
        this.#menu.add(option(chart, chart.ended));
      }
      this.#menu.value = session;
      byId("chart").hidden = false;
    }
    this.#position = position;
    this.#draw();
  }

  #covers(session, position) {
    if (this.#chart?.session !== session) return false;
    return position === null || this.#chart.positions.includes(position);
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#plot;
    if (this.#chart && width) fill(this.#plot, drawing(this.#chart, this.#position, width, height));
  }
}

function option({ session, key }, lastSaid) {
  return new Option(`${key || `Session ${session.slice(0, 8)}`} · ${moment(lastSaid)}`, session);
}

/** Messages are evenly spaced, since a time axis would be mostly nights. */
function drawing(chart, selected, width, height) {
  const { positions, tokens, threshold } = chart;
  const [left, right, floor] = [MARGIN.left, width - MARGIN.right, height - MARGIN.bottom];
  const highest = Math.max(threshold, ...tokens);
  const x = (index) => left + ((right - left) * index) / Math.max(tokens.length - 1, 1);
  const y = (value) => floor - ((floor - MARGIN.top) * value) / highest;
  const at = (position) => positions.findLastIndex((each) => each <= position);
  const point = (position) => ({ cx: x(at(position)), cy: y(tokens[at(position)]) });
  const line = tokens.map((value, index) => `${x(index).toFixed(1)},${y(value).toFixed(1)}`).join(" ");
  const peak = number(Math.max(...tokens));
  const radius = chart.flushes.length * 12 > width ? 2.5 : 4.5;

  let labelledUpTo = left + 2 * LABEL_WIDTH;
  const boundary = ({ kind, position }) => {
    const where = Math.min(x(at(position) + 0.5), right);
    const hasRoom = where > labelledUpTo && where + LABEL_WIDTH < right;
    if (hasRoom) labelledUpTo = where + 3 * LABEL_WIDTH;
    return svg(
      "g",
      { class: "boundary" },
      svg("title", {}, kind),
      svg("line", { x1: where, x2: where, y1: hasRoom ? 4 : MARGIN.top, y2: floor }),
      hasRoom && svg("text", { x: where + 6, y: 13 }, kind),
    );
  };
  const flush = (mark) => {
    const attributes = { class: `flush ${mark.status}`, r: radius, ...point(mark.position) };
    return svg("circle", attributes, svg("title", {}, told(mark)));
  };
  const below = (where, side, text) => svg("text", { x: where, y: height - 3, "text-anchor": side }, text);

  return svg(
    "svg",
    { width, height, role: "img", "aria-label": summary(chart) },
    svg("polygon", { class: "area", points: `${left},${floor} ${line} ${x(tokens.length - 1)},${floor}` }),
    svg("line", { class: "axis", x1: left, x2: right, y1: floor, y2: floor }),
    svg("line", { class: "threshold", x1: left, x2: right, y1: y(threshold), y2: y(threshold) }),
    svg("text", { class: "threshold", x: left, y: y(threshold) - 6 }, `threshold ${number(threshold)}`),
    ...chart.boundaries.map(boundary),
    svg("polyline", { class: "tokens", points: line }),
    selected !== null && svg("circle", { class: "here", r: 8, ...point(selected) }),
    ...chart.flushes.map(flush),
    below(left, "start", moment(chart.began)),
    below(width / 2, "middle", width > WIDE ? `${extent(chart)} · peak ${peak}` : `peak ${peak}`),
    below(right, "end", moment(chart.ended)),
  );
}

function told({ id, reason, status, items }) {
  const result = { no_flush: "NO_FLUSH", failed: "failed" }[status] ?? count(items, "item");
  return `Flush ${id}, ${REASONS[reason] ?? reason}: ${result}`;
}

function extent({ tokens, earlier_messages: earlier, all_messages: all }) {
  if (tokens.length === all) return count(all, "message");
  return `${number(earlier + 1)}–${number(earlier + tokens.length)} of ${count(all, "message")}`;
}

function summary(chart) {
  const compactions = chart.boundaries.filter(({ kind }) => kind === "compaction").length;
  return (
    `Over ${extent(chart)} the context peaked at ${count(Math.max(...chart.tokens), "token")}. ` +
    `The threshold is ${number(chart.threshold)}. ` +
    `${count(chart.flushes.length, "flush", "flushes")} and ${count(compactions, "compaction")}.`
  );
}
