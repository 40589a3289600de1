// Times a script of 100 clicks against the same loop in Playwright's library, turn by turn on one Chromium.
// Usage: npm run script-speed -- [--binary PATH] [--rounds N]
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { chromium } from "playwright-core";
import { chromiumPath, porthole, serve } from "./lib/setup.ts";

const CLICKS = 100;
const TARGET = 1.5;
const COUNTER = `<!doctype html><title>Counter</title><p id=out>Total 0</p><button onclick="out.textContent = 'Total ' + ++n">Add one</button><script>n = 0</script>`;
const CODE = `for (let n = 0; n < ${CLICKS}; n++) await page.getByRole('button', {name: 'Add one'}).click(); return page.innerText('#out')`;

const { values } = parseArgs({
  options: { binary: { type: "string", default: "target/release/porthole" }, rounds: { type: "string", default: "5" } },
});
const origin = await serve(new Map([["counter", COUNTER]]));
const server = await porthole(resolve(values.binary), ["--allow-acting"]);
const browser = await chromium.launch({
  executablePath: chromiumPath(),
  proxy: { server: origin, bypass: "127.0.0.1" },
});
const page = await browser.newPage();

async function timed(work: () => Promise<string>): Promise<number> {
  const began = performance.now();
  const outcome = await work();
  if (!outcome.includes(`Total ${CLICKS}`)) throw new Error(`not every click arrived: ${outcome}`);
  return performance.now() - began;
}

const [ours, theirs]: [number[], number[]] = [[], []];
for (let round = 0; round < Number(values.rounds); round++) {
  await server.call("navigate", { url: `${origin}/counter` });
  ours.push(await timed(() => server.call("run_script", { code: CODE })));
  await page.goto(`${origin}/counter`);
  theirs.push(
    await timed(async () => {
      for (let n = 0; n < CLICKS; n++) await page.getByRole("button", { name: "Add one" }).click();
      return page.innerText("#out");
    }),
  );
}
await Promise.all([server.close(), browser.close()]);

const median = (times: number[]): number => times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)] ?? Number.NaN;
const ratio = median(ours) / median(theirs);
console.log(
  `Porthole ${median(ours).toFixed(0)} ms, Playwright ${median(theirs).toFixed(0)} ms: ${ratio.toFixed(2)} times`,
);
if (!(ratio <= TARGET)) process.exitCode = 1;
