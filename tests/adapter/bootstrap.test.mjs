// The npm package setting itself up with the real uv and pip, from an index on loopback.
// Run by test_bootstrap.py, which makes the tiny wheels in $WHEELS, and names $PYTHON and $UV.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { eventually, load } from "./host.mjs";

const { WHEELS, PYTHON, UV, SCRATCH } = process.env;
const SESSION = { agentId: "main", sessionKey: "agent:main:main", sessionId: "s1" };
const TURN = { ...SESSION, trigger: "user", channel: "telegram", senderId: "1", chatId: "1" };

const wheelOf = (name) => fs.readdirSync(WHEELS).find((file) => file.startsWith(`${name}-`));
const hashOf = (file) => createHash("sha256").update(fs.readFileSync(join(WHEELS, file))).digest("hex");

/** An empty home, with only these programs on PATH. Its index answers, hangs up or stalls. */
async function machine(t, programs = { uv: UV, python3: PYTHON }) {
  const home = fs.mkdtempSync(join(SCRATCH, "a home "));
  const index = { state: "up", requests: 0 };
  const server = createServer((request, response) => {
    index.requests++;
    const [, kind, name] = request.url.split("/");
    if (index.state === "down") request.destroy();
    if (index.state !== "up") return;
    response.setHeader("content-type", kind === "simple" ? "text/html" : "application/zip");
    const link = () => `<a href="/files/${wheelOf(name)}">${wheelOf(name)}</a>`;
    response.end(kind === "simple" ? link() : fs.readFileSync(join(WHEELS, name)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/simple`;
  const put = (name, target) => fs.symlinkSync(target, join(home, name));
  for (const program of Object.entries(programs)) put(...program);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, { HOME: home, PATH: home, PIP_CONFIG_FILE: "/dev/null", PIP_INDEX_URL: url, PIP_RETRIES: "1" });
  Object.assign(process.env, { UV_NO_CONFIG: "1", UV_DEFAULT_INDEX: url, UV_HTTP_RETRIES: "0", UV_PYTHON_DOWNLOADS: "never" });

  const root = join(home, "tools/memflush");
  const unpack = (version = "1.0", requirements = ["ballast"]) => {
    const folder = fs.mkdtempSync(join(home, "plugin-"));
    const wheel = wheelOf(`memflush-${version}`);
    const pin = (name) => `${name}==1.0 \\\n    --hash=sha256:${hashOf(wheelOf(name))}\n`;
    fs.cpSync(new URL("../../plugin/openclaw", import.meta.url), folder, { recursive: true });
    fs.writeFileSync(join(folder, "package.json"), JSON.stringify({ version, type: "module" }));
    fs.cpSync(join(WHEELS, wheel), join(folder, "python", wheel));
    fs.writeFileSync(join(folder, "python/requirements.txt"), `# A lock\n${requirements.map(pin).join("")}`);
    return { folder, stateDir: home, entry: {} };
  };
  const start = async (plugin = unpack()) => {
    const host = await load(plugin);
    await host.start();
    t.after(host.stop);
    return host;
  };
  const environments = () => fs.readdirSync(root).filter((name) => name.startsWith("python-"));
  const current = () => JSON.parse(fs.readFileSync(join(root, "current/memflush.json"))).version;
  return { home, index, put, unpack, start, environments, current };
}

const failureOf = (host) => eventually(() => host.logged("error").find((line) => line.includes("could not be set up")));
const isSetUp = (host) => eventually(() => host.log.some((line) => line.includes("it is set up")));

test("the chat goes on during the set-up, and Python then hears what it has missed", async (t) => {
  const { index, start, current } = await machine(t);
  const host = await start();
  host.hook("before_compaction", {}, SESSION);
  host.hook("before_agent_run", { senderIsOwner: true }, TURN);

  assert.match(await host.command(""), /1.0 is setting itself up.*Chat as usual/);
  assert.match((await host.hook("before_prompt_build", { prompt: "tea" }, TURN)).appendSystemContext, /memflush_search/);
  await isSetUp(host);
  const { events, greeting } = await host.child();
  assert.deepEqual([events[0].hook, greeting.mayRead, current(), host.sent], ["before_compaction", false, "1.0", []]);

  const requests = index.requests;
  host.config.plugins.entries.memflush.hooks = { allowConversationAccess: true };
  await host.start();
  assert.equal((await host.child()).greeting.mayRead, true);
  assert.equal(index.requests, requests);
});

for (const [installer, programs] of [["uv", undefined], ["pip", { python3: PYTHON }]]) {
  test(`without a network ${installer} says so, and /memflush tries again`, async (t) => {
    const { index, unpack, start, environments } = await machine(t, programs);
    index.state = "down";
    // The second has a wheel only for another system, and search can do without it.
    const host = await start(unpack("1.0", ["ballast", "ctranslate2"]));
    await failureOf(host);
    host.hook("before_agent_run", { senderIsOwner: true }, TURN);
    await eventually(() => host.sent.length);
    index.state = "up";

    assert.deepEqual(environments(), []);
    assert.match(await host.command(""), /download failed. Check the network.*tries again now/);
    await isSetUp(host);
    assert.match(host.logged("warn").at(-1), /ctranslate2 has no wheel/);
    assert.equal((await host.child()).greeting.version, "1.0");
  });
}

test("a library that it cannot do without, and that has no wheel, is named", async (t) => {
  const { unpack, start } = await machine(t);

  assert.match(await failureOf(await start(unpack("1.0", ["numpy"]))), /numpy has no wheel for this Python on .*pipx/);
});

test("a download that is not what the lock pins is refused", async (t) => {
  const { unpack, start } = await machine(t);
  const plugin = unpack();
  fs.writeFileSync(join(plugin.folder, "python/requirements.txt"), `ballast==1.0 --hash=sha256:${"0".repeat(64)}\n`);
  const host = await start(plugin);

  assert.match(await failureOf(host), /a step failed/);
  assert.match(host.logged("warn")[0], /hash mismatch/i);
});

for (const [fault, disguise, remedy] of [
  ["an old Python", "sys.version_info = (3, 10, 9)", /no Python 3.11 or later.*install uv/],
  ["an old SQLite", "sqlite3.sqlite_version_info, sqlite3.sqlite_version = (3, 34, 1), '3.34.1'", /SQLite 3.34.1.*needs 3.37/],
  ["a Python without venv", "sys.modules['ensurepip'] = None", /Install python3-venv/],
]) {
  test(`${fault} is named, with the remedy`, async (t) => {
    const { home, start } = await machine(t, { python3: PYTHON });
    fs.writeFileSync(join(home, "sitecustomize.py"), `import sqlite3, sys\n${disguise}`);
    process.env.PYTHONPATH = home;

    assert.match(await failureOf(await start()), remedy);
  });
}

test("with no Python at all, it goes on once there is one", async (t) => {
  const { put, start } = await machine(t, {});
  const host = await start();
  await failureOf(host);
  put("uv", UV);
  put("python3.11", PYTHON);

  assert.match(await host.command(""), /no Python 3.11 or later/);
  await isSetUp(host);
});

test("a set-up that is killed resumes, and the backlog still counts from the first start", async (t) => {
  const { index, unpack, start, environments } = await machine(t);
  const plugin = unpack();
  index.state = "stalled";
  const script = `const { load } = await import("${new URL("host.mjs", import.meta.url)}");
    await (await load(${JSON.stringify(plugin)})).start();`;
  const gateway = spawn(process.execPath, ["--input-type=module", "-e", script], { detached: true, stdio: "ignore" });
  await eventually(() => index.requests);
  process.kill(-gateway.pid, "SIGKILL");
  await once(gateway, "exit");
  const [killedAt, [unfinished]] = [Date.now(), environments()];
  index.state = "up";
  const host = await start(plugin);
  await isSetUp(host);

  assert.ok((await host.child()).greeting.started < killedAt);
  assert.equal(environments().length, 1);
  assert.notEqual(environments()[0], unfinished);
});

test("an upgrade switches over only once the new environment starts", async (t) => {
  const { index, unpack, start, environments, current } = await machine(t);
  let host = await start();
  await isSetUp(host);
  const upgrade = async (version) => {
    await host.stop();
    host = await start(unpack(version));
  };
  const running = async () => [(await host.child()).greeting.version, current()];

  index.state = "down";
  await upgrade("2.0");
  await failureOf(host);
  assert.deepEqual(await running(), ["1.0", "1.0"]);

  index.state = "up";
  await upgrade("3.0"); // which refuses to start
  await failureOf(host);
  assert.deepEqual(await running(), ["1.0", "1.0"]);
  assert.match(await host.command(""), /3.0 could not be set up: it does not start.*earlier version runs/s);

  await upgrade("2.0");
  await isSetUp(host);
  assert.deepEqual(await running(), ["2.0", "2.0"]);
  assert.equal(environments().length, 1);
});

test("the Python of an earlier `memflush install` serves meanwhile, but no scheduled job", async (t) => {
  const [earlier, { index, unpack, start }] = [await machine(t), await machine(t)];
  await isSetUp(await earlier.start());
  index.state = "down";
  const entry = { config: { python: join(earlier.home, "tools/memflush/current/bin/python") } };
  const host = await start({ ...unpack("2.0"), entry, jobs: [{ id: "tea" }] });
  const job = async () => {
    const context = { trigger: "cron", sessionKey: "agent:main:cron:tea:run:1" };
    return (await host.hook("before_prompt_build", { prompt: "tea" }, context)).prependContext;
  };
  await failureOf(host);

  assert.deepEqual([(await host.child()).greeting.version, await job()], ["1.0", undefined]);
  index.state = "up";
  await host.command("");
  await isSetUp(host);
  assert.equal((await host.child()).greeting.version, "2.0");
  assert.ok(await job());
});

test("an environment whose Python has gone is made again", async (t) => {
  const { home, unpack, start } = await machine(t);
  const plugin = unpack();
  const first = await start(plugin);
  await isSetUp(first);
  await first.stop();
  fs.rmSync(join(home, "tools/memflush/current/bin/python"));
  const host = await start(plugin);
  await isSetUp(host);

  assert.equal((await host.child()).greeting.version, "1.0");
});

test("a terminal's command sets it up too, and the gateway then has nothing to download", async (t) => {
  const { index, unpack, start } = await machine(t);
  const plugin = unpack();
  const { Bootstrap, findPayload } = await import(pathToFileURL(join(plugin.folder, "bootstrap.js")));
  const place = { stateDir: plugin.stateDir, pluginFolder: plugin.folder, logger: { info() {}, warn() {} } };
  await new Bootstrap(findPayload("1.0"), place).forTerminal();
  index.state = "down";

  assert.equal((await (await start(plugin)).child()).greeting.version, "1.0");
});
