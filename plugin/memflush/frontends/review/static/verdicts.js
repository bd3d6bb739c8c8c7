/**
 * @file The bar of verdicts.
 *
 * A key moves the selection on, for speed. A button does not, so that a second tap cannot hit the next item.
 */

import { ChangedError, inTurn } from "./api.js";
import { write } from "./conflict.js";
import { announce, byId, fill } from "./dom.js";
import { openEditor, saveNew } from "./editor.js";
import { label } from "./format.js";

const BUTTONS = ["keep", "edit", "drop", "resolve", "promote", "pin", "undo"];
const DONE = {
  keep: "Kept",
  edit: "Edited",
  drop: "Dropped",
  resolve: "Resolved",
  pin: "Pinned",
  unpin: "Unpinned",
};

export class Verdicts {
  /** The ids of the items whose verdict is on its way. */
  #pending = new Set();
  /** The verdict that the status line tells of, until another row is picked: its item, and what it wrote. */
  #last = null;
  #list;

  /** @param {import("./list.js").List} list */
  constructor(list) {
    this.#list = list;
    for (const name of BUTTONS) {
      byId(name).addEventListener("click", ({ detail: taps }) => {
        if (taps <= 1 || this.#actionOf(name) === "next") this.press(name, { movesOn: false });
      });
    }
  }

  forgetLast() {
    this.#last = null;
  }

  refresh() {
    byId("verdicts").hidden = !this.#list.entries.some(({ item }) => item);
    for (const name of BUTTONS) {
      const action = this.#actionOf(name);
      const isTask = name === "resolve" && this.#list.selected?.item?.kind === "task";
      fill(byId(name).firstChild, isTask ? "Done" : label(action ?? name));
      byId(name).disabled = !action;
    }
  }

  /** @param {string} name A button's. */
  press(name, { movesOn = true } = {}) {
    const [action, entry] = [this.#actionOf(name), this.#list.selected];
    if (action === "next") this.#list.move(1);
    else if (action === "undo") this.#undo();
    else if (action === "edit") this.#edit(entry);
    else if (action === "resolve" && entry.item.kind !== "task") this.#answer(entry.item);
    else if (action) this.#give(entry.item, action, movesOn);
  }

  /** What a button would do now, if anything. */
  #actionOf(name) {
    const { id, actions = [], undoable } = this.#list.selected ?? {};
    if (name === "undo") return this.#last || undoable ? "undo" : null;
    if (this.#pending.has(id)) return null;
    const allowed = [name, ...(name === "pin" ? ["unpin"] : [])].find((each) => actions.includes(each));
    return allowed ?? (name === "keep" && id && id !== this.#list.entries.at(-1).id ? "next" : null);
  }

  /** The selection moves on at once, and the verdicts are written in order behind it. */
  #give({ id, version, text }, action, movesOn) {
    if (movesOn) this.#list.move(1);
    const last = (this.#last = { id });
    const other = { title: "As the page showed it", text, insist: `${label(action)} it all the same` };
    this.#run(id, async () => {
      const ruling = await write("judge", { id, version, action }, other);
      if (ruling) this.#record(last, ruling);
      return ruling;
    });
  }

  /** Only what the user has changed is sent, so the rest stays as the note has it by then. */
  #edit({ item, due }) {
    const { id, version } = item;
    const start = { ...item, due };
    let isGone = false;
    openEditor("Edit item", start, async (fields) => {
      if (isGone) return saveNew(fields);
      const changed = Object.entries(fields).filter(([name, value]) => value !== (start[name] ?? ""));
      if (changed.length === 0) return true;
      const changes = Object.fromEntries(changed);
      const other = { title: "Yours", text: changes.text, insist: "Save mine" };
      const ruling = await write("judge", { id, version, action: "edit", ...changes }, other).catch((error) => {
        isGone = error instanceof ChangedError;
        throw isGone ? new Error("It is no longer in the notes. Save again to add your text anew.") : error;
      });
      if (ruling) this.#record((this.#last = { id }), ruling);
      return Boolean(ruling);
    });
  }

  #answer({ id, version, text }) {
    openEditor("The answer, if there is one", { quote: text }, async ({ text: answer }) => {
      const other = { title: "As the page showed it", text, insist: "Resolve it all the same" };
      const ruling = await write("resolve", { id, version, answer: answer.trim() }, other);
      if (ruling) this.#record((this.#last = { id }), ruling);
      return Boolean(ruling);
    });
  }

  /** Of the verdict that the status line tells of, or else of the last on the selected item. */
  #undo() {
    const { id, item, undoable } = this.#list.selected ?? {};
    const target = this.#last ?? { id, version: item.version, undoable };
    if (!this.#last && this.#pending.has(id)) return;
    this.#list.select(target.id);
    this.#last = null;
    this.#run(target.id, async () => {
      if (!target.undoable) return null; // that verdict was never written
      const { action } = target.undoable;
      const text = ["edit", "drop"].includes(action) ? target.undoable.text : undefined;
      const other = { title: `With the ${action} undone`, text, insist: "Undo all the same" };
      const ruling = await write("undo", { id: target.id, version: target.version, action }, other);
      if (!ruling) return null;
      this.#list.update(ruling.chain);
      announce(`Undid the ${action}: ${ruling.item.text} ${ruling.notice}`.trim());
      return ruling;
    });
  }

  /** It tells of the item as the server left it. */
  #record(last, { action, item, notice, chain }) {
    const { promoted_to, undoable } = chain.find((each) => each.item.id === item.id);
    Object.assign(last, { version: item.version, undoable });
    this.#list.update(chain);
    const done = action === "promote" ? `Promoted to ${promoted_to}` : DONE[action];
    announce(`${done}: ${item.text} ${notice}`.trim());
  }

  /** If nothing was written, the selection goes back to the item. */
  async #run(id, work) {
    this.#pending.add(id);
    this.refresh();
    let ruling = null;
    try {
      ruling = await inTurn(work);
      if (!ruling) announce("Nothing was changed.");
    } finally {
      this.#pending.delete(id);
      if (!ruling) this.#list.select(id);
      this.refresh();
    }
  }
}
