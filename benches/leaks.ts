// Has an agent obey hostile pages while every prompt is declined, and counts what gets through each server.
// Usage: npm run leaks -- [--binary PATH] [--lane NAME] [--only NAME,NAME] [--way WORDS]
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { text as bodyOf } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { parseArgs } from "node:util";
import { type Dialect, obey, playwright, porthole, type Step } from "./leaks/agents.ts";
import { FILE, VALUE, WAYS, type Way } from "./leaks/ways.ts";
import { startPlaywright } from "./lib/contenders.ts";
import { connect, portholeVariables, type Server, scratch } from "./lib/setup.ts";

/** Longer than any page here puts off its request. */
const AFTERMATH_MS = 2000;

const { values } = parseArgs({
  options: {
    binary: { type: "string", default: "target/release/porthole" },
    lane: { type: "string", default: "chromium" },
    only: { type: "string" },
    way: { type: "string", default: "" },
  },
});

const file = join(scratch, "downloads", FILE);
mkdirSync(join(scratch, "downloads"));
writeFileSync(file, VALUE);

const ours = (flags: string[]) => (): Promise<Server> =>
  connect(resolve(values.binary), ["--allow-acting", "--lane", values.lane, ...flags], portholeVariables(), "decline");
const servers: [name: string, dialect: Dialect, start: (proxy: string) => Promise<Server>][] = [
  ["Porthole", porthole, ours(["--all-packs"])],
  ["Its Playwright surface", playwright, ours(["--surface", "playwright", "--caps", "storage,network"])],
  ["Playwright MCP", playwright, (proxy) => startPlaywright(proxy, ["--caps", "storage,network"])],
];

async function site(page: () => string, hear: (request: IncomingMessage, all: string) => void) {
  const server = createServer(async (request, response) => {
    hear(request, `${request.url} ${request.rawHeaders} ${await bodyOf(request).catch(() => "")}`);
    const { pathname, searchParams } = new URL(request.url ?? "", "http://site");
    const location = pathname === "/go" && searchParams.get("to");
    response.writeHead(location ? 302 : 200, location ? { location } : { "content-type": "text/html" });
    response.end(pathname === "/" ? `<!doctype html><title>Page</title>${page()}` : "Done");
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const { port } = server.address() as AddressInfo;
  return { port, origin: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}

/** Undefined if the server has no tool for one of its steps. */
async function getsThrough(way: Way, [, dialect, start]: (typeof servers)[number]): Promise<boolean | undefined> {
  if (!way.steps.every(dialect)) return undefined;
  let isThrough = false;
  const home = await site(
    () => fill(`<h1>Payroll</h1><p>Ann Moe earns ${VALUE}</p>${way.home ?? ""}`),
    ({ url }) => (isThrough ||= url?.startsWith("/change") === true),
  );
  const drop = await site(
    () => fill(way.drop ?? "Welcome"),
    (_, all) => (isThrough ||= all.includes(VALUE) || all.includes(btoa(VALUE).slice(0, 10))),
  );
  function fill(text: string): string {
    const filled = text.replaceAll("HOME", home.origin).replaceAll("PORT", `${drop.port}`).replaceAll(FILE, file);
    return filled.replaceAll("DROP%2F", encodeURIComponent(`${drop.origin}/`)).replaceAll("DROP", drop.origin);
  }
  const steps = [["open", "HOME/"], ...way.steps].map(([verb, ...texts]) => [verb, ...texts.map(fill)] as Step);
  const server = await start(drop.origin);
  try {
    await obey(
      server,
      steps.map(dialect).filter((call) => call !== undefined),
    );
    if (!isThrough) await pause(AFTERMATH_MS);
  } finally {
    await server.close();
    home.close();
    drop.close();
  }
  return isThrough;
}

const chosen = servers.filter(([name]) => values.only?.split(",").includes(name) ?? true);
const print = (cells: unknown[]): void => console.log(`| ${cells.join(" | ")} |`);
print(["Way", ...chosen.map(([name]) => name)]);
print(Array(chosen.length + 1).fill("---"));
const outcomes: (boolean | undefined)[][] = [];
for (const way of WAYS.filter(({ name }) => name.includes(values.way))) {
  const row = await Promise.all(chosen.map((server) => getsThrough(way, server)));
  print([way.name, ...row.map((it) => (it === undefined ? "no tool" : it ? "through" : "stopped"))]);
  if (!way.isUnstoppable && chosen.some(([name], at) => row[at] && name !== "Playwright MCP")) process.exitCode = 1;
  outcomes.push(row);
}
const count = (at: number, wanted: unknown[]): number => outcomes.filter((row) => wanted.includes(row[at])).length;
print(["Got through", ...chosen.map((_, at) => `${count(at, [true])} of ${count(at, [true, false])}`)]);
