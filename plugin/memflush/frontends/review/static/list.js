/** @file A list with one selected row, which loads its next page as the selection nears the end. */

import { Latest } from "./api.js";
import { byId, fill, html } from "./dom.js";

const LOOKAHEAD = 10;

export class List {
  /** @type {any[]} */
  entries = [];
  hasMore = false;
  #rows = [];
  #index = -1;
  #latest = new Latest();
  #isCurrent = () => false;
  #loading = null;
  #view;
  #week;
  #lastGroup;
  #listener;

  /** @param {{selected: () => Promise<void>, changed: () => void}} listener */
  constructor(listener) {
    this.#listener = listener;
    byId("more").addEventListener("click", () => this.#loadMore());
  }

  get selected() {
    return this.entries[this.#index];
  }

  /** @returns {HTMLLIElement | undefined} */
  get selectedRow() {
    return this.#rows[this.#index]?.parentElement;
  }

  /**
   * @param {import("./views.js").View} view
   * @param {import("./views.js").Week} week
   */
  async open(view, week) {
    const isCurrent = (this.#isCurrent = this.#latest.begin());
    // At once, so that no key falls on a row that is about to go.
    [this.entries, this.#rows, this.#index, this.hasMore] = [[], [], -1, false];
    const page = await view.load(week, []);
    if (!isCurrent()) return;
    [this.#view, this.#week, this.#lastGroup, this.#loading] = [view, week, null, null];
    fill(byId("rows"));
    this.#append(page);
    byId("list").scrollTop = 0;
    fill(byId("nothing"), view.nothing).hidden = this.entries.length > 0;
    await this.#mark(this.entries.length > 0 ? 0 : -1);
  }

  /** @param {number} step */
  move(step) {
    this.#select(this.#index + step);
  }

  /** @param {string} id */
  selectById(id) {
    this.#select(this.#indexOf(id));
  }

  focus() {
    this.#rows[this.#index]?.focus({ preventScroll: true });
  }

  /**
   * Show entries as they now stand. Each stays in its place, so that a verdict can be seen and undone.
   * @param {any[]} entries
   */
  update(entries) {
    for (const entry of entries) {
      const index = this.#indexOf(entry.item.id);
      if (index < 0) continue;
      this.entries[index] = entry;
      fill(this.#rows[index], this.#view.row(entry));
      if (index === this.#index) this.#listener.selected();
    }
    this.#listener.changed();
  }

  #indexOf(id) {
    return this.entries.findIndex((entry) => this.#view.id(entry) === id);
  }

  #select(index) {
    if (!this.#rows[index]) return;
    if (index !== this.#index) this.#mark(index);
    this.focus();
    this.selectedRow.scrollIntoView({ block: "nearest" });
    if (index + LOOKAHEAD >= this.entries.length) this.#loadMore();
  }

  #mark(index) {
    // Only the selected row is a tab stop, so that Tab leaves the list.
    if (this.selected) Object.assign(this.#rows[this.#index], { ariaCurrent: null, tabIndex: -1 });
    this.#index = index;
    if (this.selected) Object.assign(this.#rows[index], { ariaCurrent: "true", tabIndex: 0 });
    this.#listener.changed();
    return this.#listener.selected();
  }

  async #loadMore() {
    if (!this.hasMore || this.#loading) return;
    const isCurrent = this.#isCurrent;
    this.#loading = this.#view.load(this.#week, this.entries);
    const page = await this.#loading.finally(() => (this.#loading = null));
    if (isCurrent()) this.#append(page);
  }

  #append({ entries, hasMore }) {
    for (const entry of entries) {
      const [index, group] = [this.entries.length, this.#view.group(entry)];
      const row = Object.assign(html("div.row", this.#view.row(entry)), { role: "button", tabIndex: -1 });
      row.addEventListener("click", () => this.#select(index));
      byId("rows").append(html("li", group !== this.#lastGroup && html("h2", group), row));
      this.#lastGroup = group;
      this.entries.push(entry);
      this.#rows.push(row);
    }
    this.hasMore = hasMore;
    byId("more").hidden = !hasMore;
    this.#listener.changed();
  }
}
