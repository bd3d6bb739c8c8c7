// Fills a folder with a virtual environment, by uv or else by pip. Each error names its cause and the remedy.

import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { pythonIn } from "./environments.js";

// Numbered names first: `python3` may be too old, or so new that it has no wheels yet.
const PYTHONS = ["python3.14", "python3.13", "python3.12", "python3.11", "python3", "python"];
const PYTHON_FROM_UV = "3.13";
const DESCRIBE_PYTHON = `
import importlib.util, json, sqlite3, sys
print(json.dumps({"path": sys.executable, "isRecent": sys.version_info >= (3, 11), "sqlite": sqlite3.sqlite_version,
    "hasRecentSqlite": sqlite3.sqlite_version_info >= (3, 37), "hasPip": bool(importlib.util.find_spec("ensurepip"))}))`;
const PRINT_VERSION = "import memflush.frontends.gateway.server, memflush; print(memflush.__version__)";

/** Only the search models and the extras need these, so a system that has no wheel for one does without. */
const DISPENSABLE = new Set(
  "cffi cryptography ctranslate2 hf-xet psycopg-binary pyyaml safetensors sentencepiece tokenizers".split(" "),
);

const NO_NETWORK = /error sending request|request failed|failed to fetch|connection broken|timed out|could not fetch url/i;
const NO_WHEEL = /([\w.-]+)==\S+ has no (?:usable )?wheels|No matching distribution found for ([\w.-]+)/;
const GET_UV = "install uv, which brings its own Python";
const LONGEST_MS = 3_600_000;

/**
 * @typedef {object} Payload What the npm package carries.
 * @property {string} wheel Its path.
 * @property {string} lock Every requirement, with its version and hashes.
 * @property {string} version
 * @property {string} id Changes with the wheel or the lock.
 *
 * @typedef {object} Job
 * @property {AbortSignal} [signal]
 * @property {(step: string) => void} onStep
 * @property {(line: string) => void} onDetail For the log, since an installer's output can name private servers.
 */

/** @param {string} folder @param {Payload} payload @param {Job} job */
export async function install(folder, payload, job) {
  const run = (...command) => output(command, { cwd: folder, signal: job.signal });
  try {
    job.onStep("looking for Python (step 1 of 3)");
    const pip = await createEnvironment(folder, run);
    job.onStep("downloading its libraries (step 2 of 3)");
    await installLocked(folder, payload.lock, pip, job);
    await pip("--no-index", payload.wheel);
    job.onStep("checking that it starts (step 3 of 3)");
    await run(pythonIn(folder), "-P", "-c", PRINT_VERSION);
  } catch (error) {
    if (error.stderr === undefined || job.signal?.aborted) throw error;
    job.onDetail(error.stderr.trim() || error.message);
    throw new Error(explain(error.stderr));
  }
}

/** The version of a memflush that can be imported there, if any. @param {string} python @returns {Promise<string | undefined>} */
export function versionIn(python) {
  return output([python, "-P", "-c", PRINT_VERSION]).catch(() => undefined);
}

/** @param {string} folder @param {Function} run @returns {Promise<Function>} Its `pip install`. */
async function createEnvironment(folder, run) {
  const hasUv = await run("uv", "--version").catch(() => false);
  const pythons = [];
  const isFit = (python) => python.hasRecentSqlite && (hasUv || python.hasPip);
  for (const name of PYTHONS) {
    const python = await run(name, "-c", DESCRIBE_PYTHON).then(JSON.parse).catch(() => undefined);
    if (python?.isRecent) pythons.push(python);
    if (pythons.some(isFit)) break;
  }
  const base = pythons.find(isFit)?.path;
  const options = ["--quiet", "--no-deps", "--only-binary", ":all:"];
  if (hasUv) {
    const choice = base ? [base] : [PYTHON_FROM_UV, "--python-preference", "only-managed"];
    await run("uv", "venv", "--quiet", "--python", ...choice, folder);
    return (...what) => run("uv", "pip", "install", "--python", pythonIn(folder), ...options, ...what);
  }
  if (!base) throw new Error(whyUnfit(pythons[0]));
  await run(base, "-m", "venv", folder);
  return (...what) => run(pythonIn(folder), "-m", "pip", "install", "--no-input", "--no-compile", ...options, ...what);
}

/** @param {string} folder @param {string} lock @param {Function} pip @param {Job} job */
async function installLocked(folder, lock, pip, job) {
  const path = join(folder, "requirements.txt");
  writeFileSync(path, lock);
  try {
    // By its bare name, since uv ends the path of this option at a space.
    await pip("--require-hashes", "--requirement", "requirements.txt");
  } catch (error) {
    const name = lacksWheel(error.stderr ?? "");
    const others = lock.split(/^(?=\w)/m).filter((requirement) => !requirement.startsWith(`${name}==`)).join("");
    if (!DISPENSABLE.has(name) || others === lock) throw error;
    job.onDetail(`${name} has no wheel for this system, so search models or an extra will be missing`);
    await installLocked(folder, others, pip, job);
  }
}

/** @param {any} python The first that is recent enough, if any. */
function whyUnfit(python) {
  if (!python) return `there is no Python 3.11 or later on the gateway's PATH. Install one, or ${GET_UV}.`;
  if (python.hasRecentSqlite) return `${python.path} cannot make a virtual environment. Install python3-venv, or uv.`;
  return `${python.path} has SQLite ${python.sqlite}, and memflush needs 3.37. Upgrade SQLite, or ${GET_UV}.`;
}

/** @param {string} stderr */
function explain(stderr) {
  if (NO_NETWORK.test(stderr)) {
    return (
      "the download failed. Check the network. For a proxy or a mirror, set HTTPS_PROXY, or PIP_INDEX_URL and " +
      "UV_DEFAULT_INDEX, in the .env of OpenClaw's state directory, and restart the gateway."
    );
  }
  const name = lacksWheel(stderr);
  if (name) {
    return (
      `${name} has no wheel for this Python on ${process.platform} ${process.arch}. Install another Python from 3.11 ` +
      "to 3.14. Or install memflush with pipx, which can compile it, and run `memflush install`."
    );
  }
  if (/no space left/i.test(stderr)) return "the disk is full. Free 1 GB.";
  return "a step failed. `openclaw logs` has its output, in the lines that start with `memflush:`.";
}

/** The package's name. Without a network, pip too says that nothing matches. @param {string} stderr */
function lacksWheel(stderr) {
  return NO_NETWORK.test(stderr) ? undefined : NO_WHEEL.exec(stderr)?.slice(1).find(Boolean);
}

/** @param {string[]} command @param {object} [options] */
async function output([program, ...args], options) {
  // Where uv installs itself and its Pythons. A gateway that runs as a service has a short PATH.
  const PATH = [process.env.PATH, join(homedir(), ".local", "bin")].join(delimiter);
  const env = { ...process.env, PATH, NO_COLOR: "1", UV_NO_WRAP: "1" };
  const { stdout } = await promisify(execFile)(program, args, { ...options, env, timeout: LONGEST_MS, windowsHide: true });
  return stdout.trim();
}
