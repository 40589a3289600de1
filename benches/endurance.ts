// Clicks through a page that keeps redrawing, and compares the cost of the last hundred clicks with a new server's first.
// The two take turns, since a shared machine's speed drifts by more than the target allows.
// Usage: npm run endurance -- [--binary PATH] [--actions N]. It needs Linux.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { residentOf } from "./lib/memory.ts";
import { porthole, type Server, serve } from "./lib/setup.ts";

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

async function start(): Promise<Server> {
  const server = await porthole(resolve(values.binary), ["--allow-acting", `--max-actions=${actions}`]);
  await server.call("navigate", { url: `${origin}/tasks`, read: true });
  return server;
}

function cpuMilliseconds({ pid }: Server): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15);
  return 10 * (Number(user) + Number(system));
}

/** Returns each server's CPU milliseconds for one click. */
async function round(servers: Server[]): Promise<number[]> {
  const before = servers.map(cpuMilliseconds);
  for (let n = 0; n < ROUND; n++) {
    for (const server of servers) await server.call("click", { location: { name: n % 3 ? "Add" : "Next view" } });
  }
  return servers.map((server, index) => (cpuMilliseconds(server) - (before[index] ?? Number.NaN)) / ROUND);
}

const old = await start();
const megabytes: number[] = [];
console.log("| After clicks | The server's CPU ms for one | Its megabytes |\n|---|---|---|");
for (let done = ROUND; done < actions; done += ROUND) {
  const [cpu = Number.NaN] = await round([old]);
  megabytes.push(residentOf(old.pid));
  if (done === ROUND || done % (5 * ROUND) === 0) {
    console.log(`| ${done} | ${cpu.toFixed(1)} | ${megabytes.at(-1)?.toFixed(0)} |`);
  }
}
const fresh = await start();
const [last = Number.NaN, first = Number.NaN] = await round([old, fresh]);
const atEnd = residentOf(old.pid);
await Promise.all([old.close(), fresh.close()]);

const [cost, growth] = [last / first, atEnd / (megabytes[megabytes.length >> 1] ?? Number.NaN)];
console.log(`| ${actions} | ${last.toFixed(1)} | ${atEnd.toFixed(0)} |`);
console.log(
  `\nThe last hundred cost ${cost.toFixed(2)} times a new server's first. Memory is ${growth.toFixed(2)} times what it was halfway.`,
);
if (!(cost <= MAX_COST && growth <= MAX_GROWTH)) process.exitCode = 1;
