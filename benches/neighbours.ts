// Times two clients' calls over HTTP while a third reads a huge table, and the server's memory once all have closed.
// Usage: npm run neighbours -- [--rows N] [--binary PATH]
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Agent, serveHttp } from "./lib/clients.ts";
import { peakOf, residentOf } from "./lib/memory.ts";
import { scratch, serve } from "./lib/setup.ts";
import { table } from "./lib/table.ts";

const SLOWEST_CALL_MS = 100;
const MOST_KEPT_MB = 100;
const PAUSE_MS = 25;
const REST_MS = 3000;

const { values } = parseArgs({
  options: {
    binary: { type: "string", default: "target/release/porthole" },
    rows: { type: "string", default: "100000" },
  },
});
const rows = Number(values.rows);
const origin = await serve(new Map(Object.entries({ small: table(5), huge: table(rows) })));
const server = await serveHttp(resolve(values.binary), ["--packs", "extract,capture", "--download-dir", scratch]);
const pid = server.process.pid ?? 0;
const [reader, pageless, browsing] = await Promise.all([
  Agent.http(server.url),
  Agent.http(server.url),
  Agent.http(server.url),
]);
for (const agent of [reader, browsing]) await agent.call("navigate", { url: `${origin}/small` });

/** The sorted times of a call that is made again and again until `work` ends. */
async function timesDuring(work: Promise<unknown>, agent: Agent, tool: string): Promise<number[]> {
  let isOver = false;
  void work.finally(() => {
    isOver = true;
  });
  const times: number[] = [];
  while (!isOver) {
    const began = performance.now();
    await agent.call(tool);
    times.push(performance.now() - began);
    await sleep(PAUSE_MS);
  }
  return times.sort((a, b) => a - b);
}

const shown = (value = Number.NaN): string => Math.round(value).toLocaleString("en");
const spread = (times: number[]): string => `${shown(times[Math.floor(times.length / 2)])} / ${shown(times.at(-1))}`;

/** Prints a row, and returns the longest wait of the client without a page. */
async function phase(title: string, start: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  const work = start().then(() => performance.now() - began);
  const [took, info, text] = await Promise.all([
    work,
    timesDuring(work, pageless, "get_server_info"),
    timesDuring(work, browsing, "get_text"),
  ]);
  console.log(`| ${title} | ${shown(took)} | ${spread(info)} | ${spread(text)} | ${shown(residentOf(pid))} |`);
  return info.at(-1) ?? 0;
}

console.log("| The reader | Its ms | Another's `get_server_info`, median / longest ms | Another's `get_text` | MB |");
console.log("|---|---|---|---|---|");
await phase("Does nothing", () => sleep(REST_MS));
const calls: [string, object][] = [
  ["navigate", { url: `${origin}/huge`, timeout_ms: 150_000 }],
  ["get_page_view", {}],
  ["find_elements", { query: `Item ${rows - 1}` }],
  ["get_text", {}],
  ["get_table", { start_row: rows - 10 }],
  ["get_links", { pattern: `/item/${rows - 1}` }],
  ["extract_fields", { fields: ["price"] }],
  ["export_data", { path: "table.csv" }],
  ["save_page", { path: "table.html", format: "html" }],
];
let longest = 0;
for (const [tool, parameters] of calls)
  longest = Math.max(longest, await phase(`\`${tool}\``, () => reader.call(tool, parameters)));
const close = (agent: Agent): Promise<string> => agent.call("manage_session", { action: "close" });
longest = Math.max(
  longest,
  await phase("Closes its session, and rests", () => close(reader).then(() => sleep(REST_MS))),
);
await close(browsing);

const kept = residentOf(pid);
console.log(`\nThe longest get_server_info took ${shown(longest)} ms; the target is ${SLOWEST_CALL_MS}.`);
console.log(`The process peaked at ${shown(peakOf(pid))} MB and kept ${shown(kept)}; the target is ${MOST_KEPT_MB}.`);
process.exit(longest > SLOWEST_CALL_MS || kept > MOST_KEPT_MB ? 1 : 0);
