/** @file A list with one selected row. It loads its next page as the selection nears the end. */

import { call, inTurn } from "./api.js";
import { announce, byId, fill, html, prose } from "./dom.js";
import { rowOf } from "./rows.js";
import { entryOf } from "./views.js";

/** @typedef {import("./views.js").Entry} Entry */

const LOOKAHEAD = 10;

export class List {
  /** @type {Entry[]} */
  entries = [];
  hasMore = false;
  /** @type {{load: (loaded: Entry[]) => Promise<import("./views.js").Page>, isCostly: boolean} | null} */
  #source = null;
  #pages = 0;
  #selectedId = null;
  /** By id, each row's element, and the entry as it was drawn. */
  #drawn = new Map();
  #told;
  #listener;

  /** @param {{selected: () => Promise<void>, picked: () => void, changed: () => void}} listener */
  constructor(listener) {
    this.#listener = listener;
    byId("more").addEventListener("click", () => this.#loadMore());
  }

  get selected() {
    return this.find(this.#selectedId);
  }

  /** @returns {HTMLLIElement | undefined} */
  get selectedRow() {
    return this.#drawn.get(this.#selectedId)?.element;
  }

  /** @param {string | null} id */
  find(id) {
    return this.entries.find((entry) => entry.id === id);
  }

  /** At once, so that no key falls on a row that is about to go. */
  close() {
    [this.#source, this.entries, this.#selectedId, this.hasMore] = [null, [], null, false];
    byId("list").ariaBusy = "true";
    this.#listener.changed();
  }

  /** @param {string | undefined} wanted The row to select. An item that the view lacks is put first. */
  async open(source, wanted) {
    this.#source = source;
    const page = await source.load([]).catch((error) => ({ entries: [], nothing: error.message }));
    const isAbsent = wanted && !page.entries.some(({ id }) => id === wanted);
    const linked = isAbsent ? (await call("cases", { ids: [wanted] })).map(entryOf) : [];
    if (this.#source !== source) return;
    [this.#pages, this.#told] = [1, null];
    this.#drawn.clear();
    fill(byId("rows"));
    this.#show(page, merged(page.entries, linked));
    // What is meant must not give way to a neighbour, on which the next key would fall.
    this.#selectedId = wanted ? this.find(wanted)?.id : this.entries[0]?.id;
    if (wanted && !this.selected) announce("What this address selected is no longer there.");
    Object.assign(byId("list"), { scrollTop: 0, ariaBusy: "false" });
    const told = this.#draw();
    if (wanted) this.selectedRow?.scrollIntoView({ block: "nearest" });
    await told;
  }

  /** Follow the disk. An item that has left the view stays, so that its verdict can be seen and undone. */
  async refresh() {
    const source = this.#source;
    if (!source) return;
    const fresh = [];
    let page = null;
    for (let pages = 0; !source.isCostly && pages < this.#pages && (!page || page.hasMore); pages++) {
      page = await source.load(fresh);
      fresh.push(...page.entries);
    }
    const freshIds = new Set(fresh.map(({ id }) => id));
    const ids = this.entries.filter(({ id, item }) => item && !freshIds.has(id)).map(({ id }) => id);
    const cases = new Map((await call("cases", { ids })).map((each) => [each.item.id, each]));
    if (this.#source !== source) return;
    const stays = ({ id, item }) => freshIds.has(id) || (item ? cases.has(id) : source.isCostly);
    const [before, wasEmpty] = [this.selected, this.entries.length === 0];
    const old = this.entries.filter(stays).map((entry) => ({ ...entry, ...cases.get(entry.id) }));
    if (page) this.#show(page, merged(fresh, old));
    else this.entries = old;
    if (before?.item && !this.selected) announce(`No longer in the notes: ${before.item.text}`);
    if (wasEmpty) this.#selectedId = this.entries[0]?.id;
    await this.#draw();
  }

  /** @param {{item: {id: string}}[]} cases Items as they now stand. Each stays in its place. */
  update(cases) {
    const now = new Map(cases.map((each) => [each.item.id, each]));
    this.entries = this.entries.map((entry) => ({ ...entry, ...now.get(entry.id) }));
    this.#draw();
  }

  /** @param {number} step */
  move(step) {
    this.select(this.entries[this.selected ? this.entries.indexOf(this.selected) + step : 0]?.id);
  }

  /** @param {string | undefined} id */
  select(id) {
    if (!this.find(id)) return;
    this.#selectedId = id;
    this.#listener.picked();
    this.#draw();
    this.focus();
    this.selectedRow.scrollIntoView({ block: "nearest" });
    if (this.entries.indexOf(this.selected) + LOOKAHEAD >= this.entries.length) this.#loadMore();
  }

  focus() {
    this.selectedRow?.querySelector(".row").focus({ preventScroll: true });
  }

  #loadMore() {
    const [source, pages] = [this.#source, this.#pages];
    if (!this.hasMore) return;
    inTurn(async () => {
      if (this.#source !== source || this.#pages !== pages) return;
      const page = await source.load(this.entries);
      if (this.#source !== source) return;
      this.#pages++;
      this.#show(page, merged([...this.entries, ...page.entries], []));
      await this.#draw();
    });
  }

  #show({ hasMore = false, lead = [], nothing }, entries) {
    [this.entries, this.hasMore] = [entries, hasMore];
    fill(byId("lead"), ...lead);
    fill(byId("nothing"), ...prose(nothing)).hidden = entries.length > 0;
    byId("more").hidden = !hasMore;
  }

  /** Only what has changed is touched, which leaves the focus and the scroll position alone. */
  #draw() {
    const [rows, ids] = [byId("rows"), new Set(this.entries.map(({ id }) => id))];
    for (const [id, { element }] of this.#drawn) {
      if (!ids.has(id) && this.#drawn.delete(id)) element.remove();
    }
    for (const [at, entry] of this.entries.entries()) {
      const element = this.#elementOf(entry);
      const [heading, row] = element.children;
      const isSelected = entry.id === this.#selectedId;
      heading.hidden = entry.group === this.entries[at - 1]?.group;
      // Only the selected row is a tab stop, so that Tab leaves the list.
      Object.assign(row, { ariaCurrent: isSelected ? "true" : null, tabIndex: isSelected ? 0 : -1 });
      if (rows.children[at] !== element) rows.insertBefore(element, rows.children[at] ?? null);
    }
    this.#listener.changed();
    const look = this.#drawn.get(this.#selectedId)?.look;
    if (look === this.#told) return;
    this.#told = look;
    return this.#listener.selected();
  }

  #elementOf(entry) {
    if (!this.#drawn.has(entry.id)) {
      const row = Object.assign(html("div.row"), { role: "button", onclick: () => this.select(entry.id) });
      this.#drawn.set(entry.id, { element: html("li", html("h2"), row) });
    }
    const drawn = this.#drawn.get(entry.id);
    const look = drawn.entry === entry ? drawn.look : JSON.stringify(entry);
    if (look !== drawn.look) {
      fill(drawn.element.children[0], entry.group);
      fill(drawn.element.children[1], rowOf(entry));
    }
    return Object.assign(drawn, { entry, look }).element;
  }
}

/**
 * The fresh entries, each once, and among them the other old ones, next to what they stood beside.
 * @param {Entry[]} fresh
 * @param {Entry[]} old
 */
function merged(fresh, old) {
  const all = [...Map.groupBy(fresh, ({ id }) => id).values()].map(([first]) => first);
  const indexOf = (entry) => all.findIndex(({ id }) => id === entry?.id);
  for (const [at, entry] of old.entries()) {
    if (indexOf(entry) >= 0) continue;
    const [previous, group] = [indexOf(old[at - 1]), all.findIndex(({ group }) => group === entry.group)];
    all.splice(all[previous]?.group === entry.group || group < 0 ? previous + 1 : group, 0, entry);
  }
  return [...Map.groupBy(all, ({ group }) => group).values()].flat();
}
