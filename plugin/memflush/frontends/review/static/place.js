/** @file Where the page is: its view, week, filters, search and selection. The address holds all of it. */

import { html } from "./dom.js";

/**
 * @typedef {object} Place
 * @property {string} [view]
 * @property {string} [week] Its last day.
 * @property {string} [time] "any" for all weeks.
 * @property {string} [kind]
 * @property {string} [project]
 * @property {string} [status]
 * @property {string} [q] What is searched for.
 * @property {string} [prompt] What is tried.
 * @property {string} [item] The id of the selected row.
 */

/** @returns {Place} */
export const here = () => Object.fromEntries(new URLSearchParams(location.search));

/** @param {Place} place */
const addressOf = (place) => `?${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;

/**
 * Open a place, as a step that the back button takes back.
 * @param {Place} place
 */
export function go(place) {
  history.pushState(null, "", addressOf(place));
  dispatchEvent(new PopStateEvent("popstate"));
}

/** @param {string | undefined} item */
export function noteSelection(item) {
  try {
    history.replaceState(null, "", addressOf({ ...here(), item }));
  } catch {
    // Safari allows only so many in a row, which a key that is held can exceed.
  }
}

/**
 * @param {Place} place
 * @param {...import("./dom.js").Child} children
 */
export function link(place, ...children) {
  const anchor = Object.assign(html("a", ...children), { href: addressOf(place) });
  anchor.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(place);
  });
  return anchor;
}

/** @param {string} id */
export const placeOfItem = (id) => ({ view: "all", item: id });
