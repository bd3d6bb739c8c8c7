/** @file Calls to the server. Their results are the dataclasses of `memflush.curation`, field for field. */

/**
 * The address is relative, so it carries the token that is in the page's own.
 * @param {string} name
 * @param {object} parameters
 * @returns {Promise<any>}
 */
export async function call(name, parameters) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(`api/${name}`, { ...request, body: JSON.stringify(parameters) }).catch(() => {
    throw new Error("memflush review has stopped. Start it again, and open the address that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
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
