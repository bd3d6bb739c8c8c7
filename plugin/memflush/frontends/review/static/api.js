/** @file Calls to the server. Their results are the dataclasses of `memflush.curation`, field for field. */

/** An item is no longer at the version that a call named, so nothing was written. */
export class ChangedError extends Error {
  /** @param {{message: string, now: object | null, wanted: string}} refusal */
  constructor({ message, now, wanted }) {
    super(message);
    Object.assign(this, { now, wanted });
  }
}

/**
 * The address is relative, so it carries the token that is in the page's own.
 * @param {string} name
 * @param {object} parameters
 * @returns {Promise<any>}
 */
export async function call(name, parameters = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(`api/${name}`, { ...request, body: JSON.stringify(parameters) }).catch(() => {
    throw new Error("memflush review has stopped. Start it again, and open the address that it prints.");
  });
  if (response.status === 409) throw new ChangedError(await response.json());
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** What stays the same while the server runs: the kinds, the states, and how a command is spelt. */
export const setup = await call("setup");

let queue = Promise.resolve();

/**
 * Loads and writes take turns, so that an older answer never paints over a newer one.
 * @template T
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export function inTurn(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done;
}

/** For work of which only the last request matters: `begin` gives a test of whether it still is the last. */
export class Latest {
  #count = 0;

  /** @returns {() => boolean} */
  begin() {
    const own = ++this.#count;
    return () => own === this.#count;
  }
}
