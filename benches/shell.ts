// Times Porthole's shell commands against agent-browser's and against the same MCP calls, on one Chromium in one run.
// Usage: npm ci --prefix benches/agent-browser && npm run shell-speed -- [--binary PATH] [--page FILE] [--rounds N]
import { execFile } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs, promisify } from "node:util";
import { chromiumPath, porthole, portholeVariables, scratch, serve } from "./lib/setup.ts";

const { values } = parseArgs({
  options: {
    binary: { type: "string", default: "target/release/porthole" },
    page: { type: "string", default: "fixtures/shop.html" },
    rounds: { type: "string", default: "21" },
  },
});
const rounds = Number(values.rounds);
if (!Number.isInteger(rounds) || rounds < 1) throw new Error("--rounds is a whole number from 1");
const MAX_ADDED_MS = 10;
const MAX_SESSION_SHARE = 0.5;

const form = `<!doctype html><title>Form</title><p id=out>Total 0</p><label>City <input></label>
  <button onclick="out.textContent = 'Total ' + ++n">Add one</button><script>n = 0</script>`;
const origin = await serve(new Map(Object.entries({ form, page: readFileSync(values.page, "utf8") })));

type Run = (...words: string[]) => Promise<string>;

function command(program: string, variables: Record<string, string>): Run {
  const options = { env: { ...process.env, ...variables }, cwd: scratch, maxBuffer: 1 << 28, timeout: 120_000 };
  return async (...words) => (await promisify(execFile)(program, words, options)).stdout;
}

// Its native program, as a global install links it: the launcher in its package would add a start of Node.
const suffix = process.platform === "win32" ? ".exe" : "";
const native = resolve(
  `benches/agent-browser/node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}${suffix}`,
);
chmodSync(native, 0o755);
const peer = command(native, {
  AGENT_BROWSER_EXECUTABLE_PATH: chromiumPath(),
  AGENT_BROWSER_SOCKET_DIR: join(scratch, "agent-browser"),
  // The browser's background requests go nowhere.
  AGENT_BROWSER_PROXY: origin,
  AGENT_BROWSER_PROXY_BYPASS: "127.0.0.1",
  ...(process.getuid?.() === 0 ? { AGENT_BROWSER_ARGS: "--no-sandbox" } : {}),
});
const shell = command(resolve(values.binary), portholeVariables());
const flags = ["--allow-acting", "--packs=capture", "--loop-repeats=1000", "--loop-window=1000"];
const mcp = await porthole(resolve(values.binary), flags);

const samples = new Map<string, number[]>();

async function timed(key: string, work: () => Promise<string>, shows = ""): Promise<void> {
  const began = performance.now();
  const text = await work();
  samples.set(key, [...(samples.get(key) ?? []), performance.now() - began]);
  if (!text.includes(shows)) throw new Error(`${key} did not show ${shows}: ${text.slice(0, 500)}`);
}

function median(key: string): number {
  const sorted = [...(samples.get(key) ?? [])].sort((a, b) => a - b);
  return sorted[Math.floor(sorted.length / 2)] ?? Number.NaN;
}

const titles = new Set<string>();

/** One job in all three ways, turn by turn. The peer may need several commands for what one does here. */
async function job(
  title: string,
  words: string[],
  [tool, parameters]: [string, Record<string, unknown>],
  theirs: string[][],
  shows?: string,
): Promise<void> {
  titles.add(title);
  await timed(`${title} shell`, () => shell(...words), shows);
  await timed(`${title} mcp`, () => mcp.call(tool, parameters), shows);
  await timed(`${title} peer`, () => inTurn(theirs), shows);
}

async function inTurn(commands: string[][]): Promise<string> {
  let text = "";
  for (const words of commands) text += await peer(...words);
  return text;
}

function refIn(read: string, pattern: RegExp): string {
  const ref = pattern.exec(read)?.[1];
  if (!ref) throw new Error(`${pattern} is not in: ${read.slice(0, 500)}`);
  return ref;
}

async function reading(): Promise<void> {
  const url = `${origin}/page`;
  await job("`open`, without a read", ["open", url, "--read=false"], ["navigate", { url }], [["open", url]]);
  await job("`open`, with its read", ["open", url], ["navigate", { url, read: true }], [["open", url], ["snapshot"]]);
  await job("`view`", ["view"], ["get_page_view", {}], [["snapshot"]]);
  await job("`text`", ["text"], ["get_text", {}], [["get", "text", "body"]]);
  await job("`tabs`", ["tabs"], ["manage_tabs", {}], [["tab"]]);
  await job("`shot`", ["shot", "ours.png"], ["take_screenshot", { path: "mcp.png" }], [["screenshot", "./peer.png"]]);
}

async function acting(): Promise<void> {
  const url = `${origin}/form`;
  const view = await shell("open", url);
  await mcp.call("navigate", { url, read: true });
  const snapshot = await inTurn([["open", url], ["snapshot"]]);
  const refs = (role: string): [string, string] => [
    refIn(view, new RegExp(`(e\\d+) ${role}`)),
    `@${refIn(snapshot, new RegExp(`${role}.*?ref=(\\w+)`))}`,
  ];
  // Both servers of ours have shown the same pages, so their refs are the same.
  const [[button, theirButton], [field, theirField]] = [refs("button"), refs("textbox")];
  const click: [string, Record<string, unknown>] = ["click", { location: button }];
  await job("`click`", ["click", button], click, [["click", theirButton]]);
  await job("`click`, with its result", ["click", button], click, [["click", theirButton], ["snapshot"]], "Total 2");
  const fields = [{ ref: field, value: "Oslo" }];
  await job("`fill`", ["fill", `${field}=Oslo`], ["fill_form", { fields }], [["fill", theirField, "Oslo"]]);
  await job("`press`", ["press", "Backspace"], ["press_keys", { keys: "Backspace" }], [["press", "Backspace"]]);
  await job("`wait`", ["wait", "Total 2"], ["wait_for", { value: "Total 2" }], [["wait", "--text", "Total 2"]]);
}

async function secondSession(name: string): Promise<void> {
  const [session, url] = [["--session", name], `${origin}/form`];
  await timed("session shell", () => shell(...session, "open", url), "Add one");
  await shell(...session, "close");
  const commands = [["open", url], ["snapshot"]].map((words) => [...session, ...words]);
  await timed("session peer", () => inTurn(commands), "Add one").finally(() => peer(...session, "close"));
}

try {
  await shell("start", ...flags);
  // The first round starts the browsers, and is not counted.
  for (let round = 0; round <= rounds; round++) {
    console.error(round === 0 ? "Warming up" : `Round ${round} of ${rounds}`);
    await reading();
    await acting();
    if (round === 0) samples.clear();
  }
  // Apart, since a browser that starts or closes would slow the commands after it.
  for (let round = 1; round <= rounds; round++) await secondSession(`second-${round}`);
} finally {
  await Promise.allSettled([shell("stop"), peer("close"), mcp.close()]);
}

function judged(value: number, digits: number, limit: number): string {
  if (value > limit) process.exitCode = 1;
  return `${value.toFixed(digits)}${value > limit ? " (missed)" : ""}`;
}

const print = (cells: string[]): void => console.log(`| ${cells.join(" | ")} |`);
const added = `Added to MCP (target ${MAX_ADDED_MS})`;
print(["Median milliseconds", "Shell", "MCP", added, "agent-browser", "Share (target 1)"]);
console.log(`|${"---|".repeat(6)}`);
for (const title of titles) {
  const [ours, call, theirs] = [median(`${title} shell`), median(`${title} mcp`), median(`${title} peer`)];
  const overhead = judged(ours - call, 1, MAX_ADDED_MS);
  print([title, ours.toFixed(1), call.toFixed(1), overhead, theirs.toFixed(1), judged(ours / theirs, 2, 1)]);
}
const [ours, theirs] = [median("session shell"), median("session peer")];
console.log(
  `\nA second session and its first read take ${ours.toFixed(0)} ms, and agent-browser's start to first read ` +
    `${theirs.toFixed(0)} ms: a share of ${judged(ours / theirs, 2, MAX_SESSION_SHARE)}, with a target of ${MAX_SESSION_SHARE}.`,
);
