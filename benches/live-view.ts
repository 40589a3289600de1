// Times a click with nobody watching against one on a server without a control page, turn by turn, and then how long the
// live view takes to show a change.
// Usage: npm run live-view -- [--binary PATH] [--baseline PATH] [--lane LANE] [--rounds N]
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { openControlPage } from "./lib/control.ts";
import { porthole, type Server, serve } from "./lib/setup.ts";

/** Two servers that are alike differ by this much in one run. */
const MAX_SHARE = 1.05;
const MAX_DELAY_MS = 300;
const LAMP = `<!doctype html><title>Lamp</title><p id=out></p><script>isOn = false</script>
  <button onclick="document.documentElement.style.background = (isOn = !isOn) ? 'blue' : 'white'; out.textContent = 'At ' + Date.now()">Switch</button>`;
/** Notes when each picture of another colour than the last is ready to be drawn. */
const WATCH = `window.changes = [];
  window.shown = async (round) => {
    for (let looks = 0; !changes[round] && looks < 200; looks++) await new Promise((done) => setTimeout(done, 25));
    return changes[round];
  };
  document.querySelector("#frame").addEventListener("load", ({ target }) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.drawImage(target, -600, -400);
    if (canvas.getImageData(0, 0, 1, 1).data[0] < 128 === (changes.length % 2 === 0)) changes.push(Date.now());
  })`;

const { values } = parseArgs({
  options: {
    binary: { type: "string", default: "target/release/porthole" },
    baseline: { type: "string" },
    lane: { type: "string", default: "chromium" },
    rounds: { type: "string", default: "100" },
  },
});
const flags = ["--allow-acting", `--lane=${values.lane}`];
const url = `${await serve(new Map([["lamp", LAMP]]))}/lamp`;
const plain = await porthole(resolve(values.baseline ?? values.binary), flags);
const watchable = await porthole(resolve(values.binary), [...flags, "--control-page"]);

async function click(server: Server): Promise<{ took: number; changedAt: number }> {
  const began = performance.now();
  const result = await server.call("click", { location: { name: "Switch" } });
  return { took: performance.now() - began, changedAt: Number([...result.matchAll(/At (\d+)/g)].at(-1)?.[1]) };
}

const sorted = (times: number[]): number[] => times.toSorted((a, b) => a - b);
const median = (times: number[]): number => sorted(times)[Math.floor(times.length / 2)] ?? Number.NaN;
const [without, unwatched, watched, delays]: [number[], number[], number[], number[]] = [[], [], [], []];
for (const server of [plain, watchable]) await server.call("navigate", { url });
for (let round = 0; round < Number(values.rounds); round++) {
  without.push((await click(plain)).took);
  unwatched.push((await click(watchable)).took);
}
await plain.close();
await watchable.call("navigate", { url });
const { browser, page } = await openControlPage();
await page.evaluate(WATCH);
for (let round = 0; round < Number(values.rounds); round++) {
  const { took, changedAt } = await click(watchable);
  const shownAt = await page.evaluate(`shown(${round})`);
  watched.push(took);
  delays.push(Number(shownAt) - changedAt);
}
await Promise.all([watchable.close(), browser.close()]);

const [share, longest] = [median(unwatched) / median(without), Math.max(...delays)];
console.log(`A click takes ${median(without).toFixed(1)} ms without a control page.`);
console.log(
  `With nobody watching it takes ${share.toFixed(2)} of that, and watched ${(median(watched) / median(without)).toFixed(2)}.`,
);
console.log(`The view shows a change after ${median(delays)} ms, and at most ${longest} ms.`);
if (!(share <= MAX_SHARE && longest <= MAX_DELAY_MS)) process.exitCode = 1;
