/** @file A write names the version that was seen. If the item has changed since, this shows both and asks. */

import { call, ChangedError } from "./api.js";
import { byId, fill, html, words } from "./dom.js";
import { itemRow } from "./rows.js";

const dialog = byId("conflict");
byId("conflict-leave").addEventListener("click", () => dialog.close());
// It may come up under the second tap of a double one, which is no answer.
byId("conflict-go").addEventListener("click", ({ detail: taps }) => taps <= 1 && dialog.close("go"));

/**
 * @param {string} name
 * @param {{id: string, version: string}} parameters
 * @param {{title: string, text?: string, insist: string}} other What stands beside the note's text.
 * @param {string} [agreed] The version that the user has agreed to write over.
 * @returns {Promise<any>} The call's result, or null if the user leaves the note as it is.
 */
export async function write(name, parameters, other, agreed) {
  try {
    return await call(name, parameters);
  } catch (error) {
    if (!(error instanceof ChangedError && error.now)) throw error;
    const { id, version } = error.now;
    if (version !== agreed && !(await ask(error.now, other))) return null;
    if (version !== parameters.version) return write(name, { ...parameters, version }, other, version);
    if (name !== "undo" || !error.wanted) throw new Error(error.message);
    // No undo overwrites typed words. To put the earlier text in their place is an edit, and can be undone.
    return call("judge", { id, version, action: "edit", text: error.wanted });
  }
}

function ask(now, { title, text = now.text, insist }) {
  fill(
    byId("versions"),
    html("section", html("h3", "In the note now"), itemRow({ item: now })),
    html("section", html("h3", title), words(text)),
  );
  fill(byId("conflict-go"), insist);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "go")));
}
