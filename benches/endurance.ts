// Clicks through a page that keeps redrawing, and compares the cost of the last hundred clicks with the first.
// Usage: npm run endurance -- [--binary PATH] [--actions N]. It needs Linux.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { residentOf } from "./lib/memory.ts";
import { porthole, serve } from "./lib/setup.ts";

const ROUND = 100;
const MAX_COST = 1.2;
const MAX_GROWTH = 1.1;
const TASKS = `<!doctype html><title>Tasks</title><button onclick="first++; draw()">Add</button>
  <button onclick="history.pushState(0, '', '#/' + ++view); draw()">Next view</button><main id=list></main><script>
  let [first, view] = [0, 0];
  const task = (_, n) => '<li>Task ' + (first + n) + ' of view ' + view + ' <button>Edit</button>';
  const draw = () => list.innerHTML = '<h2>View ' + view + '</h2><ul>' + Array.from({ length: 60 }, task).join('');
  draw()</script>`;

const { values } = parseArgs({
  options: {
    binary: { type: "string", default: "target/release/porthole" },
    actions: { type: "string", default: "5000" },
  },
});
const actions = Number(values.actions);
if (!Number.isInteger(actions / ROUND) || actions < 2 * ROUND)
  throw new Error("--actions is a multiple of 100, from 200");
const origin = await serve(new Map([["tasks", TASKS]]));
const server = await porthole(resolve(values.binary), ["--allow-acting", `--max-actions=${actions}`]);
await server.call("navigate", { url: `${origin}/tasks`, read: true });

function cpuMilliseconds(): number {
  const [user, system] = readFileSync(`/proc/${server.pid}/stat`, "utf8").split(" ").slice(13, 15);
  return 10 * (Number(user) + Number(system));
}

const rounds: { cpu: number; time: number; megabytes: number }[] = [];
while (rounds.length < actions / ROUND) {
  const [cpu, time] = [cpuMilliseconds(), performance.now()];
  for (let n = 0; n < ROUND; n++) await server.call("click", { location: { name: n % 3 ? "Add" : "Next view" } });
  const megabytes = residentOf(server.pid);
  rounds.push({ cpu: (cpuMilliseconds() - cpu) / ROUND, time: (performance.now() - time) / ROUND, megabytes });
}
await server.close();

console.log("| After clicks | The server's CPU ms for one | Milliseconds for one | Its megabytes |\n|---|---|---|---|");
for (const [index, { cpu, time, megabytes }] of rounds.entries()) {
  if (index > 0 && (index + 1) % 5 !== 0) continue;
  console.log(`| ${(index + 1) * ROUND} | ${cpu.toFixed(1)} | ${time.toFixed(0)} | ${megabytes.toFixed(0)} |`);
}
const [first, middle, last] = [rounds[0], rounds[rounds.length >> 1], rounds.at(-1)];
if (!first || !middle || !last) throw new Error("no round was run");
const [cost, growth] = [last.cpu / first.cpu, last.megabytes / middle.megabytes];
console.log(
  `\nThe last hundred cost ${cost.toFixed(2)} times the first. Memory is ${growth.toFixed(2)} times what it was halfway.`,
);
if (!(cost <= MAX_COST && growth <= MAX_GROWTH)) process.exitCode = 1;
