// Scores get_article against known main content. FOLDER holds NAME.html files and a truth.json of NAME to text.
// Usage: npm run articles -- BINARY FOLDER [--words]
// By default 4-word shingles are scored, with precision and recall averaged over pages. --words scores as WCXB does: the
// mean of each page's F1 over lower-cased words, also by the kind that a NAME starts with.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { pagesIn, porthole, serve } from "./lib/setup.ts";

const { values: flags, positionals } = parseArgs({
  options: { words: { type: "boolean" } },
  allowPositionals: true,
});
const SHINGLE_WORDS = flags.words ? 1 : 4;

function shingles(text: string): Map<string, number> {
  const words = (flags.words ? text.toLowerCase() : text).match(/[\p{L}\p{N}_]+/gu) ?? [];
  const counts = new Map<string, number>();
  for (let at = 0; at < Math.max(1, words.length - SHINGLE_WORDS + 1); at++) {
    const shingle = words.slice(at, at + SHINGLE_WORDS).join(" ");
    counts.set(shingle, (counts.get(shingle) ?? 0) + 1);
  }
  return counts;
}

function sum(numbers: Iterable<number>): number {
  return [...numbers].reduce((total, number) => total + number, 0);
}

const [binary, folder] = positionals;
if (!binary || !folder) throw new Error("usage: npm run articles -- BINARY FOLDER");
const truth = JSON.parse(readFileSync(join(folder, "truth.json"), "utf8")) as Record<string, string>;
const origin = await serve(pagesIn(folder));
const server = await porthole(resolve(binary), ["--packs", "extract"]);

async function bodyOf(name: string): Promise<string> {
  await server.call("navigate", { url: `${origin}/${name}.html` });
  const result = await server.call("get_article", { max_chars: 1_000_000 });
  return result.slice(result.indexOf("\n\n"), result.lastIndexOf("<<<end"));
}

const [precisions, recalls]: [number[], number[]] = [[], []];
const byKind = new Map<string, number[]>();
for (const name of Object.keys(truth).sort()) {
  const text = truth[name] ?? "";
  const body = await bodyOf(name).catch((error: Error) => console.error(error.message));
  const [found, wanted] = [shingles(body ?? ""), shingles(text)];
  const shared = sum([...found].map(([shingle, count]) => Math.min(count, wanted.get(shingle) ?? 0)));
  const [precision, recall] = [shared / sum(found.values()), shared / sum(wanted.values())];
  precisions.push(precision);
  recalls.push(recall);
  const score = shared ? (2 * precision * recall) / (precision + recall) : 0;
  for (const kind of [name.replace(/-.*/, ""), "all"]) byKind.set(kind, [...(byKind.get(kind) ?? []), score]);
  console.log(`${name}\tprecision ${precision.toFixed(3)}\trecall ${recall.toFixed(3)}`);
}
await server.close();
const [precision, recall] = [sum(precisions) / precisions.length, sum(recalls) / recalls.length];
const f1 = (2 * precision * recall) / (precision + recall);
if (flags.words) {
  for (const [kind, scores] of byKind)
    console.log(`${kind}\t${scores.length} pages\tF1 ${(sum(scores) / scores.length).toFixed(3)}`);
} else console.log(`all\tprecision ${precision.toFixed(3)}\trecall ${recall.toFixed(3)}\tF1 ${f1.toFixed(3)}`);
