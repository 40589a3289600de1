// Measures first reads on a folder of pages: budgets kept, headings and controls named, and prices against costs.
// Usage: npm run reading -- FOLDER [--binary PATH] [--verbose]
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { chromium } from "playwright-core";
import { chromiumPath, pagesIn, porthole, serve, tokens } from "./lib/setup.ts";

const BUDGETS = [200, 500, 2500, 5000];
const JUDGED_BUDGET = 2500;

/** Runs in the page, and shares no code with the reader that it judges. */
function expected(): { headings: string[]; controls: string[] } {
  const shown = [...document.querySelectorAll<HTMLElement>("*")].filter((element) => {
    const box = element.getBoundingClientRect();
    return (
      box.width > 1 &&
      box.height > 1 &&
      box.right > 0 &&
      element.checkVisibility({ opacityProperty: true, visibilityProperty: true })
    );
  });
  const controls = shown.filter((element) => {
    if (!element.matches("a[href],button,input,select,textarea,[role=button]")) return false;
    const box = element.getBoundingClientRect();
    let block = element.parentElement;
    while (block?.parentElement && getComputedStyle(block).display === "inline") block = block.parentElement;
    const copy = block?.cloneNode(true) as HTMLElement;
    for (const other of copy.querySelectorAll("a,div,p,ul,ol,table,form,script,style,h1,h2,h3,h4")) other.remove();
    const inProse = element.localName === "a" && (copy.textContent.match(/\p{L}/gu)?.length ?? 0) >= 20;
    return box.top < innerHeight && box.left < innerWidth && !inProse;
  });
  const [headings = [], names = []] = [shown.filter((element) => element.matches("h1,h2,h3")), controls].map(
    (elements) =>
      elements.map((element) => {
        const field = element as HTMLInputElement;
        // biome-ignore lint/performance/useDomNodeTextContent: only rendered text counts
        const text = element.localName === "select" ? "" : element.innerText;
        return (
          element.ariaLabel ||
          field.labels?.[0]?.textContent ||
          text ||
          element.title ||
          field.placeholder ||
          field.value ||
          ""
        );
      }),
  );
  return { headings, controls: names };
}

function plain(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

const options = {
  binary: { type: "string", default: "target/release/porthole" },
  verbose: { type: "boolean" },
} as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const pages = pagesIn(positionals[0] ?? "fixtures");
const origin = await serve(pages);
const browser = await chromium.launch({
  executablePath: chromiumPath(),
  proxy: { server: origin, bypass: "127.0.0.1" },
});
const judge = await browser.newPage();
const server = await porthole(resolve(values.binary));
const totals = { over: 0, headings: [0, 0], controls: [0, 0], prices: [0, 0], worst: 0 };

function tally(kind: "headings" | "controls" | "prices", misses: string[], count: number): string {
  const [hits = 0, all = 0] = totals[kind];
  totals[kind] = [hits + count - misses.length, all + count];
  if (values.verbose) for (const miss of misses) console.log(`  missed ${kind}: ${miss.trim().slice(0, 100)}`);
  return `${kind} ${count - misses.length}/${count}`;
}

for (const name of pages.keys()) {
  const url = `${origin}/${encodeURIComponent(name)}`;
  await judge.goto(url);
  const truth = await judge.evaluate(expected);
  await server.call("navigate", { url });
  const views = new Map<number, string>();
  for (const budget of BUDGETS) views.set(budget, await server.call("get_page_view", { budget_tokens: budget }));
  totals.over += [...views].filter(([budget, view]) => tokens(view) > budget).length;
  const view = views.get(JUDGED_BUDGET) ?? "";
  const withRefs = plain(view.match(/^ *[a-z]+\d+ .*$/gm)?.join("\n") ?? "");
  const row = (["headings", "controls"] as const).map((kind) => {
    const names = truth[kind].filter(plain);
    const misses = names.filter((text) => !withRefs.includes(plain(text).slice(0, 30)));
    return tally(kind, misses, names.length);
  });
  const priced = [...view.matchAll(/^ *([a-z]+\d+) .* ~(\d+)t$/gm)];
  const mispriced: string[] = [];
  for (const [line, location, price] of priced) {
    const cost = tokens(await server.call("get_page_view", { location, budget_tokens: 500_000 }));
    const error = Math.abs(Number(price) / cost - 1);
    totals.worst = Math.max(totals.worst, error);
    if (error > 0.1) mispriced.push(`costs ${cost}: ${line}`);
  }
  const sizes = [...views.values()].map(tokens).join("/");
  console.log(
    `${name.padEnd(26)} tokens ${sizes.padEnd(18)} ${[...row, tally("prices", mispriced, priced.length)].join("  ")}`,
  );
}
await Promise.all([server.close(), browser.close()]);

const share = ([hits = 0, all = 0]: number[]): number => (all === 0 ? 1 : hits / all);
console.log(`\nResults over budget: ${totals.over} of ${pages.size * BUDGETS.length}`);
for (const kind of ["headings", "controls", "prices"] as const) {
  console.log(`${kind}: ${(share(totals[kind]) * 100).toFixed(1)}% (${totals[kind].join(" of ")})`);
}
console.log(`Worst price: off by ${(totals.worst * 100).toFixed(1)}%`);
const named = Math.min(share(totals.headings), share(totals.controls));
process.exitCode = totals.over === 0 && named >= 0.95 && totals.worst <= 0.1 ? 0 : 1;
