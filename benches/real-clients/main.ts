// Porthole in Claude Code, Codex and Gemini CLI, each set up by `porthole config` and driven by a scripted model.
// Usage: npm run real-clients -- BINARY [CLIENT...], after `npm ci` in this folder.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { chromiumPath, scratch } from "../lib/setup.ts";
import { CLIENTS, type Place, type RealClient } from "./clients.ts";
import { ScriptedModel } from "./model.ts";

const [binary = "target/debug/porthole", ...wanted] = process.argv.slice(2);
const PASSWORD = "pw-83hd72k-x";
const PAGE = `<!doctype html><title>Shop</title><h1>Delivery</h1><ul><li>Anvil<li>Rope</ul>
  <form method=post action=/save aria-label=Address><label>City <input name=city></label>
  <label><input type=checkbox name=gift> Gift wrap</label> <button>Save</button></form>
  <label>Password <input type=password oninput="this.after('Length ' + value.length)"></label>`;

async function shop(): Promise<{ origin: string; writes: string[] }> {
  const writes: string[] = [];
  const server = createServer(async (request, response) => {
    if (request.method === "POST") writes.push(await text(request));
    response.setHeader("content-type", "text/html").end(request.method === "POST" ? "<title>Saved</title>" : PAGE);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, writes };
}

/** Waits for a question on the control page, says yes, and returns it. */
async function approve(state: string, signal: AbortSignal): Promise<string> {
  const file = readdirSync(state).find((name) => name.startsWith("control-page-")) ?? assert.fail("no control page");
  const { origin, hash } = new URL(readFileSync(join(state, file), "utf8").trim());
  const headers = { authorization: `Bearer ${hash.replace("#porthole-", "")}`, "content-type": "application/json" };
  for (;;) {
    const { questions } = (await (await fetch(`${origin}/api/state`, { headers })).json()) as {
      questions: { id: number }[];
    };
    const [question] = questions;
    // A client without a person cancels its own prompt at once. The question must outlast that.
    await pause(500, undefined, { signal });
    if (!question) continue;
    const answer = await fetch(`${origin}/api/questions/${question.id}`, {
      method: "POST",
      headers,
      body: '{"agreed":true}',
    });
    assert(answer.ok, `the question was withdrawn: ${JSON.stringify(question)}`);
    return JSON.stringify(question);
  }
}

/** The settings are exported only for `porthole config`, as in another terminal. The secret is the client's to pass on. */
function setUp(client: RealClient, model: string, origins: { own: string; denied: string }): Place {
  const home = join(scratch, client.name);
  mkdirSync(home);
  const env = {
    PATH: process.env.PATH ?? "",
    HOME: home,
    HTTP_PROXY: model,
    HTTPS_PROXY: model,
    NO_PROXY: "127.0.0.1",
    PORTHOLE_SECRET_SHOP: PASSWORD,
    PORTHOLE_SECRET_SHOP_ORIGIN: origins.own,
    ...client.variables(model),
  };
  const settings = {
    PORTHOLE_AUTO_INSTALL: "off",
    PORTHOLE_CHROMIUM_PATH: chromiumPath(),
    PORTHOLE_DRIVER_DIR: "node_modules/playwright-core",
    PORTHOLE_STATE_DIR: join(home, "state"),
    PORTHOLE_DENY_ORIGINS: origins.denied,
  };
  const flags = ["--allow-acting", "--control-page", "--credential-injection"];
  const options = { env: { ...env, ...settings }, encoding: "utf8", stdio: "pipe" } as const;
  const printed = execFileSync(resolve(binary), ["config", client.name, ...flags], options);
  assert(!printed.includes(PASSWORD), printed);
  client.setUp(printed, { home, model, env });
  return { home, model, env };
}

for (const client of CLIENTS.filter(({ name }) => wanted.length === 0 || wanted.includes(name))) {
  test(`${client.name} reads a page, fills a form, waits for the control page and runs a script`, {
    timeout: 240_000,
  }, async (t) => {
    const [site, denied, model] = [await shop(), await shop(), new ScriptedModel(client.dialect)];
    const { home, env } = setUp(client, await model.listen(), { own: site.origin, denied: denied.origin });
    const child = spawn(process.execPath, [...client.command, "Do the job."], {
      cwd: home,
      env,
      stdio: ["ignore", "pipe", "pipe"],
      detached: true,
    });
    // The npm packages start their real programs as children.
    t.after(() => child.exitCode === null && child.pid && process.kill(-child.pid));
    const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
    const approved = async (tool: string, input: object): Promise<string[]> => {
      const calling = model.call(tool, input);
      const asking = approve(join(home, "state"), t.signal);
      const unasked = calling.then((result) => pause(2000).then(() => assert.fail(`nobody was asked: ${result}`)));
      return [await Promise.race([asking, unasked]), await calling];
    };

    const job = async (): Promise<void> => {
      assert.match(await model.opening(), /porthole/);
      assert.match(await model.call("navigate", { url: denied.origin }), /NAVIGATION_BLOCKED/);
      assert.match(await model.call("navigate", { url: site.origin, read: true }), /Delivery/);
      const code = "return (await page.getByRole('listitem').allInnerTexts()).join('+')";
      assert.match(await model.call("run_script", { code }), /Anvil\+Rope/);

      const [about = "", typed = ""] = await approved("type_text", {
        location: { label: "Password" },
        secret_ref: "SHOP",
      });
      assert(about.includes("credential_injection") && typed.includes(`Length ${PASSWORD.length}`), typed);

      const fields = [
        { label: "City", value: "Oslo" },
        { label: "Gift wrap", value: true },
      ];
      const [question = "", saved = ""] = await approved("fill_form", {
        location: { form: "Address" },
        fields,
        submit: true,
      });
      assert.match(question, /Oslo/);
      assert.match(saved, /Saved/);
      assert.deepEqual(site.writes, ["city=Oslo&gift=on"]);
      await model.finish();
    };
    await Promise.race([job(), ended.then((said) => assert.fail(`it ended before the job did: ${said.join("\n")}`))]);
    const [[code], ...said] = await ended;
    assert.equal(code, 0, said.join("\n"));
    assert.deepEqual(model.strays, []);
  });
}
