/** @file Building elements. A string always becomes a text node, so stored text is never markup. */

/** @typedef {Node | string | false | null | undefined} Child What is falsy is left out. */

/** @param {string} id */
export const byId = (id) => document.getElementById(id);

/**
 * @param {string} name A tag with its classes, such as "p.note".
 * @param {...Child} children
 */
export function html(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, ...children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, ...children);
}

/**
 * Replace an element's children.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter(Boolean));
  return element;
}

/**
 * A paragraph of someone's words, which may run from right to left.
 * @param {...Child} children
 */
export function words(...children) {
  return Object.assign(html("p.words", ...children), { dir: "auto" });
}

/**
 * One of our own sentences, in which backticks set off a command.
 * @param {string} sentence
 * @returns {Child[]}
 */
export const prose = (sentence) => sentence.split("`").map((part, at) => (at % 2 ? html("code", part) : part));

/**
 * @param {string} label
 * @param {() => void} onClick
 */
export function button(label, onClick) {
  return Object.assign(html("button.small", label), { onclick: onClick });
}

/**
 * Tell the user, and their screen reader, what has happened.
 * @param {string} message
 */
export function announce(message, { isError = false } = {}) {
  fill(byId("status"), ...(isError ? prose(message) : [message])).title = message;
  byId("status").classList.toggle("error", isError);
}
