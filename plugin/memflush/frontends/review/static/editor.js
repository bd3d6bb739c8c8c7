/** @file The box in which an item is added or edited. It is modal, so it stays in view and with its item. */

import { call, inTurn, setup } from "./api.js";
import { announce, byId, fill, prose, words } from "./dom.js";
import { label } from "./format.js";
import { go, here, placeOfItem } from "./place.js";

/** @typedef {{text?: string, kind?: string, project?: string, due?: string, until?: string}} Fields */

const NAMES = ["text", "kind", "project", "due", "until"];
const dialog = byId("editor");
const form = dialog.querySelector("form");
const { text, kind, due, until } = form.elements;

/** @type {((fields: Fields) => Promise<boolean>) | null} Null while it runs, so that it runs once. */
let save = null;

/**
 * The box closes only once the text is written, so that a failure does not lose it.
 * @param {string} title
 * @param {Fields & {quote?: string}} start With no kind, it asks only for a text, which may be empty.
 * @param {(fields: Fields) => Promise<boolean>} write Gives whether it wrote.
 */
export function openEditor(title, start, write) {
  fill(byId("editor-title"), title);
  fill(byId("editor-quote"), start.quote && words(start.quote));
  fill(byId("editor-error"));
  for (const name of NAMES) form.elements[name].value = start[name] ?? "";
  form.querySelector(".fields").hidden = !start.kind;
  text.required = Boolean(start.kind);
  offerDates();
  save = write;
  dialog.showModal();
  text.focus();
}

/** @param {Fields & {message?: string, quote?: string}} start With a message, the item rests on it. */
export function addItem({ message, ...start } = {}) {
  const title = message ? "Save as an item" : "New item";
  openEditor(title, { kind: "fact", ...start }, (fields) => saveNew(fields, message));
}

/**
 * @param {Fields} fields
 * @param {string} [message]
 */
export async function saveNew(fields, message) {
  const filled = Object.entries(fields).filter(([, value]) => value);
  const added = await call("add", { ...Object.fromEntries(filled), message });
  dialog.dispatchEvent(new Event("added"));
  // Whoever works through one of these lists wants to stay there.
  if (!["omitted", "agenda"].includes(here().view)) go(placeOfItem(added.id));
  inTurn(async () => announce(`${added.verdict === "written" ? "Saved" : "Known already"}: ${added.text}`));
  return true;
}

function offerDates() {
  due.disabled = !["task", "open_question"].includes(kind.value);
  until.disabled = kind.value === "task";
}

async function submit(event) {
  event.preventDefault();
  const write = save;
  if (!write) return;
  const fields = NAMES.map((name) => [name, form.elements[name].disabled ? "" : form.elements[name].value]);
  save = null;
  try {
    const isWritten = await inTurn(() => write(Object.fromEntries(fields)));
    if (isWritten && !save) dialog.close();
  } catch (error) {
    if (dialog.open) fill(byId("editor-error"), ...prose(error.message));
    else throw error;
  } finally {
    save ??= write;
  }
}

fill(kind, ...setup.kinds.map((name) => new Option(label(name), name)));
kind.addEventListener("change", offerDates);
form.addEventListener("submit", submit);
byId("editor-cancel").addEventListener("click", () => dialog.close());
text.addEventListener("keydown", (event) => {
  // While an input method composes, Enter is its own.
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
