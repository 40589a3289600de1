// Runs Playwright MCP and Porthole side by side, and fails on a difference that has no explanation.
// Usage: npm run parity -- BINARY [--report FILE]
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { Agent } from "./lib/clients.ts";
import { EXPLAINED, FIXTURE, steps } from "./lib/parity.ts";
import { chromiumPath, scratch, serve } from "./lib/setup.ts";

const { values, positionals } = parseArgs({ options: { report: { type: "string" } }, allowPositionals: true });
const binary = resolve(positionals[0] ?? "target/debug/porthole");
const upstreamCli = fileURLToPath(new URL("../node_modules/@playwright/mcp/cli.js", import.meta.url));

interface Difference {
  subject: string;
  upstream: unknown;
  porthole: unknown;
  explanation: string | null;
}

const differences: Difference[] = [];

function compare(subject: string, upstream: unknown, porthole: unknown): boolean {
  if (isDeepStrictEqual(upstream, porthole)) return true;
  const known = EXPLAINED.find((known) => known.subject.test(subject) && known.fits(upstream, porthole));
  differences.push({ subject, upstream, porthole, explanation: known?.why ?? null });
  return false;
}

/** Both get the same flags, and a working folder of their own. */
async function startBoth(caps: string[]): Promise<{ agent: Agent; folder: string }[]> {
  const flags = ["--headless", "--isolated", "--browser", "chromium", "--executable-path", chromiumPath()];
  flags.push("--viewport-size", "1000x700", "--output-dir", "out", ...caps);
  const commands = [
    [process.execPath, upstreamCli, "--no-sandbox"],
    [binary, "--surface", "playwright", "--allow-acting"],
  ];
  const start = async ([command = "", ...args]: string[], index: number) => {
    const folder = join(scratch, `${caps.length}-${index}`);
    mkdirSync(join(folder, "out"), { recursive: true });
    writeFileSync(join(folder, "out", "note.txt"), "A note");
    return { agent: await Agent.stdio(command, [...args, ...flags], folder), folder };
  };
  return Promise.all(commands.map(start));
}

async function compareLists(label: string, agents: Agent[]): Promise<{ names: string[]; identical: number }> {
  const [theirs = [], ours = []] = await Promise.all(
    agents.map(async ({ client }) => (await client.listTools()).tools),
  );
  const names = [...new Set([...theirs, ...ours].map(({ name }) => name))];
  const same = (name: string): boolean => {
    const [upstream, porthole] = [theirs, ours].map((tools) => tools.find((tool) => tool.name === name) ?? null);
    return compare(`${label} list: ${name}`, upstream, porthole);
  };
  return { names: theirs.map(({ name }) => name), identical: names.filter(same).length };
}

/** Puts each snapshot's content in place of its link, and takes out what differs between any two runs. */
function comparable(text: string, folder: string): string {
  const content = (link: string, path: string): string =>
    existsSync(join(folder, path)) ? `${link}\n${readFileSync(join(folder, path), "utf8")}` : `${link} (missing)`;
  return text
    .replace(/\[Snapshot\]\((.+?)\)/g, content)
    .replaceAll(folder, "FOLDER")
    .replace(/\d{4}-\d\d-\d\dT[\d-]+Z/g, "TIME")
    .replace(/^( *(?:date|duration): ).*$/gim, "$1TIME");
}

const site = await serve(FIXTURE);
const [plain, devtools] = await Promise.all([startBoth([]), startBoth(["--caps", "devtools"])]);
const agentsOf = (servers: typeof plain): Agent[] => servers.map(({ agent }) => agent);
const lists = {
  default: await compareLists("default", agentsOf(plain)),
  devtools: await compareLists("devtools", agentsOf(devtools)),
};
await Promise.all(agentsOf(devtools).map(({ client }) => client.close()));

const calls = [];
for (const [index, [tool, parameters, expected]] of steps(site).entries()) {
  const run = async ({ agent, folder }: (typeof plain)[number]) => {
    const answer = await agent.try(tool, JSON.parse(JSON.stringify(parameters).replaceAll("FOLDER", folder)));
    return { ...answer, text: comparable(answer.text, folder) };
  };
  const [upstream, porthole] = await Promise.all(plain.map(run));
  // Two servers that fail alike would otherwise pass.
  if (!porthole?.text.includes(expected)) compare(`step ${index + 1} lacks what it should show`, expected, porthole);
  calls.push({ tool, parameters, identical: compare(`step ${index + 1}: ${tool}`, upstream, porthole) });
}
await Promise.all(agentsOf(plain).map(({ client }) => client.close()));
const ran = new Set(calls.map(({ tool }) => tool));
const notRun = lists.default.names.filter((name) => !ran.has(name));
compare("default tools that were not run", [], notRun);

const { version } = JSON.parse(readFileSync(join(upstreamCli, "../package.json"), "utf8"));
if (values.report)
  writeFileSync(values.report, JSON.stringify({ upstream: version, lists, calls, differences }, null, 2));
for (const [label, { names, identical }] of Object.entries(lists)) {
  console.log(`${label} tools: ${identical} of upstream's ${names.length} are listed identically`);
}
console.log(`calls: ${calls.filter((call) => call.identical).length} of ${calls.length} answered identically`);
for (const { subject, upstream, porthole, explanation } of differences) {
  console.log(
    `${subject}: ${explanation ?? `UNEXPLAINED\n  ${JSON.stringify(upstream)}\n  ${JSON.stringify(porthole)}`}`,
  );
}
process.exit(differences.every(({ explanation }) => explanation) ? 0 : 1);
