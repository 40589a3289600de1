// Times Porthole, its peers and the floor on one Chromium in one run, and reports ratios, tokens and memory.
// Usage: npm run speed -- FOLDER [--news FILE] [--long FILE] [--rounds N] [--binary PATH] [--only NAME,NAME]
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { type Contender, contenders } from "./lib/contenders.ts";
import { peakOf, totalOf } from "./lib/memory.ts";
import { pagesIn, serve, tokens } from "./lib/setup.ts";
import { table } from "./lib/table.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    binary: { type: "string", default: "target/release/porthole" },
    news: { type: "string" },
    long: { type: "string" },
    rounds: { type: "string", default: "5" },
    only: { type: "string" },
  },
});

const pages = pagesIn(positionals[0] ?? "fixtures");
const bySize = [...pages].sort((a, b) => a[1].length - b[1].length).map(([name]) => name);
const news = values.news ?? bySize[Math.floor(bySize.length / 2)] ?? "";
const long = values.long ?? bySize.at(-1) ?? "";

pages.set(
  "counter",
  `<!doctype html><title>Counter</title><p id=out>Total 0</p><button onclick="out.textContent = 'Total ' + ++n">Add one</button><script>n = 0</script>`,
);
pages.set("rows-800", table(800));
pages.set("rows-8000", table(8000));
const origin = await serve(pages);

/** Each job with its target, as a share of the best peer. */
const JOBS = {
  initialize: ["Start to `initialize`", 0.1],
  first: ["Start to first read", 0.8],
  click: ["Click, with its result", 0.3],
  news: [`Open and read ${news}`, 0.9],
  long: [`Open and read ${long}`, 0.6],
  repeat: [`Read ${long} again`, undefined],
  small: ["Open and read 800 rows", undefined],
  rows: ["Open and read 8,000 rows", 0.3],
} as const;
type Job = keyof typeof JOBS;

const samples = new Map<string, number[]>();

function note(contender: Contender, key: string, value: number): void {
  samples.set(`${contender.name} ${key}`, [...(samples.get(`${contender.name} ${key}`) ?? []), value]);
}

function median(contender: Contender, key: string): number {
  const sorted = [...(samples.get(`${contender.name} ${key}`) ?? [])].sort((a, b) => a - b);
  return sorted[Math.floor(sorted.length / 2)] ?? Number.NaN;
}

async function round(contender: Contender): Promise<void> {
  const began = performance.now();
  const timed = async (job: Job, work: () => Promise<string>, since = performance.now()): Promise<string> => {
    const text = await work();
    note(contender, job, performance.now() - since);
    if (contender.kind !== "floor" && !samples.has(`${contender.name} ${job} tokens`))
      note(contender, `${job} tokens`, tokens(text));
    return text;
  };
  const server = await contender.start();
  if (contender.kind !== "floor") note(contender, "initialize", performance.now() - began);
  const view = await timed("first", () => server.open(`${origin}/counter`), began);
  for (let count = 1; count <= 5; count++) {
    const outcome = await timed("click", () => server.click(view));
    if (!outcome.includes(`Total ${count}`)) throw new Error(`${contender.name}'s click did not show: ${outcome}`);
  }
  for (const [job, page] of [
    ["news", news],
    ["long", long],
    ["small", "rows-800"],
    ["rows", "rows-8000"],
  ] as const) {
    // Leaving a large page is no part of opening the next.
    await server.open(`${origin}/counter`);
    await timed(job, () => server.open(`${origin}/${encodeURIComponent(page)}`));
    if (job === "long") await timed("repeat", () => server.read());
  }
  note(contender, "peak", peakOf(server.pid));
  note(contender, "total", totalOf(server.pid));
  await server.close();
}

const all = contenders(resolve(values.binary), origin).filter(
  ({ name }) => values.only?.split(",").includes(name) ?? true,
);
// Turn by turn, so that a busy moment of the machine falls on all alike.
for (let count = 1; count <= Number(values.rounds); count++) {
  console.error(`Round ${count} of ${values.rounds}`);
  for (const contender of all) await round(contender);
}

const shown = (value: number): string => (Number.isNaN(value) ? "" : Math.round(value).toLocaleString("en"));
const print = (cells: unknown[]): void => console.log(`| ${cells.join(" | ")} |`);
const head = (cells: string[]): void => console.log(`\n| ${cells.join(" | ")} |\n|${"---|".repeat(cells.length)}`);
const [ours] = all;
const servers = all.filter(({ kind }) => kind !== "floor");
if (!ours) throw new Error("--only names no contender");

head(["Median milliseconds", ...all.map(({ name }) => name), "Share of the best peer", "Target"]);
for (const [job, [title, target]] of Object.entries(JOBS)) {
  const best = Math.min(...all.filter(({ kind }) => kind === "peer").map((peer) => median(peer, job)));
  const share = median(ours, job) / best;
  print([title, ...all.map((contender) => shown(median(contender, job))), share.toFixed(2), target ?? ""]);
  if (target !== undefined && share > target) process.exitCode = 1;
}
head(["Tokens", ...servers.map(({ name }) => name)]);
for (const job of ["click", "news", "long", "rows"] as const)
  print([JOBS[job][0], ...servers.map((server) => shown(median(server, `${job} tokens`)))]);
head(["Megabytes", ...servers.map(({ name }) => name)]);
print(["The server's own process, at its peak", ...servers.map((server) => shown(median(server, "peak")))]);
print(["With its driver and browser, at the end", ...servers.map((server) => shown(median(server, "total")))]);
console.log(`\nTen times the rows takes ${(median(ours, "rows") / median(ours, "small")).toFixed(1)} times as long.`);
console.log(
  `A repeat read takes ${(median(ours, "repeat") / median(ours, "long")).toFixed(2)} of opening and reading.`,
);
