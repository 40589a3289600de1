// Porthole as other people's clients meet it: the official MCP client, the conformance suite and Playwright over CDP.
// Usage: npm run clients -- BINARY [NODE], where NODE is a Node of version 22 or later for the conformance suite.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { chromium } from "playwright-core";
import { Agent, serveHttp } from "./lib/clients.ts";
import { chromiumPath, scratch, serve } from "./lib/setup.ts";

const binary = resolve(process.argv[2] ?? "target/debug/porthole");
const newNode = process.argv[3] ?? process.execPath;
const CLIENTS = 20;
/** The others need tools, prompts or resources of the suite's own example server. */
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

const PAGE = `<!doctype html><title>Desk</title><h1></h1><script>
  const who = location.search.slice(1);
  document.querySelector("h1").textContent = "Jar before: [" + document.cookie + "]";
  document.title = "Desk of " + who;
  document.cookie = "who=" + who;
  (document.modelContext ?? navigator.modelContext)?.registerTool({
    name: "greet_" + who, description: "Greets", inputSchema: { type: "object" },
    execute: ({ name }) => ({ content: [{ type: "text", text: "Hello " + name + " from " + who }] }),
  });</script>`;
const site = await serve(new Map([["desk", PAGE]]));
after(() => setImmediate(() => process.exit()));

async function until(what: string, holds: () => Promise<boolean> | boolean): Promise<void> {
  for (let round = 0; !(await holds()); round++) {
    assert(round < 900, `never happened: ${what}`);
    await pause(100);
  }
}

function post(url: string, headers: Record<string, string | string[]>, message: object): Promise<[number, string]> {
  const accept = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  return new Promise((done, fail) => {
    const sent = request(url, { method: "POST", headers: { ...accept, ...headers } }, async (response) =>
      done([response.statusCode ?? 0, (await response.toArray()).join("")]),
    );
    sent.on("error", fail).end(JSON.stringify({ jsonrpc: "2.0", id: 1, ...message }));
  });
}

test("over stdio, Playwright connects through the secret CDP address, which dies with its browser", async () => {
  const agent = await Agent.stdio(binary, ["--allow-acting", "--cdp", "on"]);
  const status = async () => JSON.parse(await agent.call("bridge_info")).cdp;
  await agent.call("navigate", { url: `${site}/desk?agent` });
  const first = await status();
  assert.deepEqual([first.enabled, first.state, first.generation, first.connections], [true, "ready", 1, 0]);

  const browser = await chromium.connectOverCDP(first.url);
  const [context] = browser.contexts();
  assert.equal(await context?.pages()[0]?.title(), "Desk of agent");
  assert.equal((await (await context?.newPage())?.goto(`${site}/desk?script`))?.status(), 200);
  assert.equal((await status()).connections, 1);
  await browser.close();
  await until("the connection ends", async () => (await status()).connections === 0);
  assert.match(await agent.call("get_page_view"), /Desk of agent/);

  const bare = `http://${first.host}:${first.port}`;
  for (const wrong of [bare, `${bare}/${"0".repeat(32)}`]) await assert.rejects(chromium.connectOverCDP(wrong), /404/);
  assert.match((await agent.try("navigate", { url: `${first.url}/json/version` })).text, /NAVIGATION_BLOCKED/);

  const session = await (await chromium.connectOverCDP(first.url)).newBrowserCDPSession();
  session.send("Browser.close").catch(() => {});
  await until("the browser ends", async () => (await status()).state === "unavailable");
  await agent.call("navigate", { url: `${site}/desk?again` });
  const second = await status();
  assert.deepEqual([second.state, second.generation], ["ready", 2]);
  await assert.rejects(chromium.connectOverCDP(first.url), /404/);
  await (await chromium.connectOverCDP(second.url)).close();
  await agent.client.close();
});

test(`${CLIENTS} HTTP clients at once see only their own tabs, cookies and page tools`, async () => {
  const flags = ["--allow-acting", "--packs", "playwright,webmcp", "--max-sessions", `${CLIENTS}`];
  const server = await serveHttp(binary, [...flags, "--output-dir", scratch]);
  const agents = await Promise.all(Array.from({ length: CLIENTS }, () => Agent.http(server.url)));
  const each = (work: (agent: Agent, who: string) => Promise<unknown>) =>
    Promise.all(agents.map((agent, index) => work(agent, `c${index}x`)));
  await each(async (agent, who) => {
    const open = { url: `${site}/desk?${who}` };
    // On a machine that is busy with other work, a page may starve while so many renderers start.
    const first = await agent.try("navigate", open);
    if (first.isError) assert.match(first.text, /"TIMEOUT".*"retryable":true/);
    if (first.isError) await agent.call("navigate", open);
  });
  await each(async (agent, who) => {
    await agent.call("navigate", { action: "reload" });
    const views = [await agent.call("manage_tabs", { action: "list" }), await agent.call("get_page_view")];
    views.push(await agent.call("browser_tabs", { action: "list" }));
    assert(views[1]?.includes(`[who=${who}]`), views[1]);
    for (const view of views) assert.deepEqual(new Set(view.match(/\bc\d+x\b/g)), new Set([who]));
    await until("the list changes", async () => agent.listChanges > 0 && (await agent.toolNames("webmcp_")).length > 0);
    assert.deepEqual(await agent.toolNames("webmcp_"), [`webmcp_greet_${who}`]);
    assert.match(await agent.call(`webmcp_greet_${who}`, { name: "Ada" }), new RegExp(`Hello Ada from ${who}`));
    assert.equal(agent.prompts.length, 1);
  });

  const late = await Agent.http(server.url);
  const enters = async (agent: Agent) => !(await agent.try("navigate", { url: `${site}/desk?late` })).isError;
  assert.match((await late.try("webmcp_greet_c0x")).text, /NOT_FOUND/);
  assert.match((await late.try("navigate", { url: `${site}/desk` })).text, /MAX_SESSIONS/);
  await (agents[0]?.client.transport as StreamableHTTPClientTransport | undefined)?.terminateSession();
  await until("a client that said goodbye makes room", () => enters(late));
  await agents[1]?.client.close();
  const last = await Agent.http(server.url);
  await until("a client that vanished makes room", () => enters(last));
  server.process.kill();
});

test("HTTP checks its headers, and on 2026-07-28 knows clients by handle or key", async () => {
  await assert.rejects(serveHttp(binary, ["--host", "0.0.0.0"]), /needs PORTHOLE_HTTP_TOKEN/);
  const flags = ["--allow-acting", "--packs", "playwright,webmcp", "--output-dir", scratch];
  const { url, process: server } = await serveHttp(binary, flags, { PORTHOLE_HTTP_TOKEN: "the-right-token" });
  const authorization = "Bearer the-right-token";
  const clientInfo = { name: "checks", version: "1" };
  const hello = { method: "initialize", params: { protocolVersion: "2024-11-05", capabilities: {}, clientInfo } };
  const cases: [Record<string, string | string[]>, number][] = [
    [{}, 200],
    [{ authorization: "Bearer another" }, 401],
    [{ host: "rebound.example" }, 403],
    [{ origin: "https://page.example" }, 403],
    [{ "porthole-user-tabs": "read_only" }, 200],
    [{ "porthole-user-tabs": ["read_only", "read_only"] }, 400],
    [{ "porthole-user-tabs": "read_only, writable" }, 400],
    [{ "porthole-user-tabs": "everything" }, 400],
    [{ "porthole-client": "short" }, 400],
  ];
  for (const [headers, status] of cases) {
    assert.equal((await post(url, { authorization, ...headers }, hello))[0], status, JSON.stringify(headers));
  }
  assert.equal((await post(url, {}, hello))[0], 401);

  const ask = async (method: string, params: { name?: string; [key: string]: unknown }, more = {}) => {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
      "io.modelcontextprotocol/clientInfo": clientInfo,
    };
    const routing = { "mcp-protocol-version": "2026-07-28", "mcp-method": method, "mcp-name": params.name ?? [] };
    const [, body] = await post(url, { authorization, ...routing, ...more }, { method, params: { ...params, _meta } });
    return JSON.parse(/\{"jsonrpc.*/.exec(body)?.[0] ?? body).result;
  };
  const call = async (name: string, given: object, more = {}): Promise<string> =>
    (await ask("tools/call", { name, arguments: given }, more)).content[0].text;
  const page = /"page":"(p1-\d{30})"/.exec(await call("navigate", { url: `${site}/desk?one` }))?.[1];
  assert.match(await call("browser_navigate", { url: `${site}/desk?two` }), /Pass page="p1-\d{30}"/);
  assert.match(await call("get_page_view", { page }), /Desk of one/);
  for (const guess of [undefined, "p1", `p1-${"0".repeat(30)}`]) {
    assert.match(await call("get_page_view", { page: guess }), /NOT_FOUND/);
  }
  const script = { name: "browser_evaluate", arguments: { page, function: "() => document.title" } };
  const { requestState } = await ask("tools/call", script);
  const inputResponses = { confirm: { action: "accept", content: { decision: "Allow" } } };
  const retry = async () => (await ask("tools/call", { ...script, requestState, inputResponses })).content[0].text;
  assert.match(await retry(), /"Desk of one"/);
  assert.match(await retry(), /approval_spent/);

  const keyed = { "porthole-client": "a-long-secret-of-this-client" };
  await call("navigate", { url: `${site}/desk?keyed` }, keyed);
  assert.match(await call("get_page_view", {}, keyed), /Desk of keyed/);
  assert.match(JSON.stringify(await ask("tools/list", {}, keyed)), /webmcp_greet_keyed/);
  assert.doesNotMatch(JSON.stringify(await ask("tools/list", {})), /webmcp_greet/);
  server.kill();
});

test("a header narrows USER_TABS for its client alone", async () => {
  const profile = join(scratch, "person");
  const options = { executablePath: chromiumPath(), args: ["--remote-debugging-port=0"] };
  const person = await chromium.launchPersistentContext(profile, options);
  await person.pages()[0]?.goto(`${site}/desk?person`);
  const [port = ""] = readFileSync(join(profile, "DevToolsActivePort"), "utf8").split("\n");
  const server = await serveHttp(binary, ["--attach", port, "--allow-acting", "--user-tabs", "writable"]);
  const click = { location: { role: "heading" } };
  const narrowed = await Agent.http(server.url, { "porthole-user-tabs": "read_only" });
  assert.match((await narrowed.try("click", click)).text, /user_tab_read_only/);
  await (await Agent.http(server.url)).call("click", click);
  server.process.kill();
  await person.close();
});

test("the conformance scenarios that apply pass", async () => {
  const server = await serveHttp(binary, []);
  const suite = new URL("../node_modules/@modelcontextprotocol/conformance/dist/index.js", import.meta.url);
  for (const scenario of SCENARIOS) {
    const args = [fileURLToPath(suite), "server", "--url", server.url, "--scenario", scenario];
    const { stdout } = await promisify(execFile)(newNode, args, { cwd: scratch });
    assert.match(stdout, /Passed: [1-9]\d*\/\d+, 0 failed/, stdout);
  }
  server.process.kill();
});
