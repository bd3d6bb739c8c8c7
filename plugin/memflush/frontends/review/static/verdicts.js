/** @file The bar of verdicts, its editor, and undo. */

import { call } from "./api.js";
import { announce, byId } from "./dom.js";

const DONE = {
  keep: "Kept",
  edit: "Edited",
  drop: "Dropped",
  resolve: "Resolved",
  promote: "Promoted",
  pin: "Pinned",
  unpin: "Unpinned",
};

export class Verdicts {
  #bar = byId("verdicts");
  #editor = byId("editor");
  #buttons = this.#bar.querySelectorAll("[data-action]");
  #queue = Promise.resolve();
  /** The ids of the items judged on this page, in order. */
  #judged = [];
  /** The item in the editor, which stays the same if another row is clicked. */
  #edited = null;
  #isOffered = false;
  #list;

  /** @param {import("./list.js").List} list */
  constructor(list) {
    this.#list = list;
    for (const button of this.#buttons) {
      button.addEventListener("click", () => this.give(button.dataset.action));
    }
    byId("undo").addEventListener("click", () => this.undo());
    this.#editor.addEventListener("submit", (event) => this.#save(event));
    this.#editor.addEventListener("reset", () => this.#edit(null));
    this.#editor.text.addEventListener("keydown", (event) => {
      // While an input method composes, these two keys are its own.
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Enter") this.#editor.requestSubmit();
      else this.#editor.reset();
    });
  }

  /** @param {boolean} isOffered Whether items are on show. */
  offer(isOffered) {
    this.#isOffered = isOffered;
    this.#edited = null;
    this.refresh();
  }

  refresh() {
    this.#editor.hidden = !this.#edited;
    this.#bar.hidden = !this.#isOffered || Boolean(this.#edited);
    for (const button of this.#buttons) button.disabled = !this.#allows(button.dataset.action);
    this.#bar.querySelector("[data-action=pin]").hidden = this.#allows("unpin");
    this.#bar.querySelector("[data-action=unpin]").hidden = !this.#allows("unpin");
    byId("undo").disabled = !(this.#judged.length > 0 || this.#list.selected?.item?.verdict);
  }

  /**
   * The selection moves on at once, and the verdicts are written in order behind it.
   * @param {string} action
   */
  give(action) {
    if (this.#bar.hidden || !this.#allows(action)) return;
    const { item } = this.#list.selected;
    if (action === "edit") return this.#edit(item);
    this.#list.move(1);
    this.#inTurn(() => this.#judge(item.id, action));
  }

  togglePin() {
    this.give(this.#allows("unpin") ? "unpin" : "pin");
  }

  /** Take back this page's last verdict; if it has none, the last one on the selected item. */
  undo() {
    if (this.#bar.hidden) return;
    this.#inTurn(async () => {
      const id = this.#judged.pop() ?? this.#list.selected?.item.id;
      if (!id) return;
      const { action, chain } = await call("undo", { id });
      this.#list.update(chain);
      this.#list.selectById(id);
      announce(`Undid the ${action}: ${textOf(id, chain)}`);
    });
  }

  #allows(action) {
    return this.#list.selected?.actions?.includes(action) ?? false;
  }

  async #judge(id, action, text) {
    const { chain } = await call("judge", { id, action, text }).catch((error) => {
      if (!this.#edited) this.#list.selectById(id);
      throw error;
    });
    this.#judged.push(id);
    this.#list.update(chain);
    announce(`${DONE[action]}: ${textOf(id, chain)}`);
  }

  #inTurn(work) {
    this.#queue = this.#queue.then(work).catch((error) => announce(error.message, { isError: true }));
  }

  #edit(item) {
    this.#edited = item;
    this.refresh();
    if (!item) return this.#list.focus();
    this.#editor.text.value = item.text;
    this.#editor.text.focus();
  }

  /** The editor closes only once the text is written, so that a failure does not lose it. */
  #save(event) {
    event.preventDefault();
    const [item, text] = [this.#edited, this.#editor.text.value];
    this.#inTurn(async () => {
      if (this.#edited !== item) return; // Enter was pressed twice
      await this.#judge(item.id, "edit", text);
      this.#edit(null);
      this.#list.move(1);
    });
  }
}

const textOf = (id, chain) => chain.find(({ item }) => item.id === id).item.text;
