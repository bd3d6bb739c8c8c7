// Searches with qmd's library, by keywords only, so it loads no model: `node with_qmd.mjs <qmd's folder>`.
// libraries.py describes the protocol.

import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { createStore } = await import(pathToFileURL(join(process.argv[2], "dist/index.js")));

const MODES = {
  "all words": async (store, words, limit) =>
    (await store.searchLex(words.join(" "), { limit })).map((hit) => hit.body),

  // qmd has no OR. One search for each word, with the BM25 scores added up, ranks as an OR would.
  async "any word"(store, words, limit) {
    const files = new Map();
    for (const word of words) {
      for (const { filepath, body, score } of await store.searchLex(word, { limit: 1000 })) {
        const bm25 = score / (1 - score);
        files.set(filepath, { body, sum: bm25 + (files.get(filepath)?.sum ?? 0) });
      }
    }
    const ranked = [...files.values()].sort((a, b) => b.sum - a.sum);
    return ranked.slice(0, limit).map((file) => file.body);
  },
};

let store, job;
for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  if (typeof message === "string") {
    const began = performance.now();
    const hits = await MODES[job.mode](store, message.split(" "), job.hits);
    console.log(JSON.stringify({ hits, milliseconds: performance.now() - began }));
  } else {
    await store?.close();
    job = message;
    const collections = { notes: { path: job.folder, pattern: "*.md" } };
    store = await createStore({ dbPath: join(job.folder, "..", "index.sqlite"), config: { collections } });
    await store.update();
    console.log("{}");
  }
}
await store?.close();
