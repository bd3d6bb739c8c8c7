// The Python environments that the npm package has made for itself.
//
// Each try gets a new folder, and counts only once it is marked as finished. So a set-up that is killed, or two
// at once, leave nothing to repair. `memflush/setup/openclaw/package.py` reads this folder too.

import fs from "node:fs";
import { basename, join } from "node:path";

const PREFIX = "python-";
const FINISHED = "memflush.json";

/**
 * @typedef {object} Environment
 * @property {string} folder
 * @property {string} python
 * @property {string} version That of the memflush in it.
 * @property {string} id That of the payload from which it was made.
 */

export class Environments {
  #root;

  /** Not in the plugin's folder, which the host copies at each load. Its backups skip `tools`. @param {string} stateDir */
  constructor(stateDir) {
    this.#root = join(stateDir, "tools", "memflush");
  }

  /** The one that started last. @returns {Environment | undefined} */
  current() {
    const link = join(this.#root, "current");
    return fs.existsSync(link) ? this.#read(basename(fs.readlinkSync(link))) : undefined;
  }

  /** @param {string} id @returns {Environment[]} */
  madeFrom(id) {
    return this.#names().map((name) => this.#read(name)).filter((environment) => environment?.id === id);
  }

  /** An empty folder, in place of those that killed set-ups have left. */
  begin() {
    for (const name of this.#names()) if (!this.#read(name) && !isBeingMade(name)) this.discard(join(this.#root, name));
    fs.mkdirSync(this.#root, { recursive: true });
    return fs.mkdtempSync(join(this.#root, `${PREFIX}${process.pid}-`));
  }

  /** @param {string} folder @param {{id: string, version: string}} payload @returns {Environment} */
  finish(folder, { id, version }) {
    fs.writeFileSync(join(folder, FINISHED), JSON.stringify({ id, version }));
    return { folder, python: pythonIn(folder), id, version };
  }

  /** Makes it the current one, in one step where the system can, and removes the others. @param {Environment} environment */
  adopt({ folder }) {
    const [link, draft] = [join(this.#root, "current"), join(this.#root, `current.${process.pid}`)];
    fs.rmSync(draft, { force: true });
    fs.symlinkSync(folder, draft, "junction");
    if (process.platform === "win32") fs.rmSync(link, { force: true });
    fs.renameSync(draft, link);
    for (const name of this.#names()) if (name !== basename(folder) && this.#read(name)) this.discard(join(this.#root, name));
  }

  /** @param {string} folder */
  discard(folder) {
    try {
      fs.rmSync(folder, { recursive: true, force: true });
    } catch {
      // Something still writes there, or on Windows runs from there. The next set-up tries again.
    }
  }

  /** Only the host knows where it has put the package. @param {string} folder */
  notePluginFolder(folder) {
    fs.mkdirSync(this.#root, { recursive: true });
    fs.writeFileSync(join(this.#root, "plugin-folder"), folder);
  }

  /** When the first set-up began, for as long as Python has not been told. @returns {number | undefined} */
  get waitingSince() {
    return Number(attempt(() => fs.readFileSync(join(this.#root, "waiting-since"), "utf8"))) || undefined;
  }

  set waitingSince(moment) {
    const path = join(this.#root, "waiting-since");
    if (moment) fs.writeFileSync(path, String(moment));
    else fs.rmSync(path, { force: true });
  }

  #names() {
    return (attempt(() => fs.readdirSync(this.#root)) ?? []).filter((name) => name.startsWith(PREFIX));
  }

  /** @param {string} name @returns {Environment | undefined} */
  #read(name) {
    const folder = join(this.#root, name);
    const mark = attempt(() => JSON.parse(fs.readFileSync(join(folder, FINISHED), "utf8")));
    return mark && { ...mark, folder, python: pythonIn(folder) };
  }
}

/** @param {string} folder That of a virtual environment. */
export function pythonIn(folder) {
  return join(folder, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
}

/** By another process. In a container, an earlier gateway had the same id as this one. @param {string} name */
function isBeingMade(name) {
  const pid = Number.parseInt(name.slice(PREFIX.length));
  return pid !== process.pid && Boolean(attempt(() => process.kill(pid, 0)));
}

/** @template T @param {() => T} work @returns {T | undefined} */
function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}
