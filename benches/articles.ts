// Scores get_article against known article bodies: 4-word shingles, with precision and recall averaged over articles.
// Usage: npm run articles -- BINARY FOLDER, where FOLDER holds NAME.html files and a truth.json of NAME to body text.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pagesIn, porthole, serve } from "./lib/setup.ts";

const SHINGLE_WORDS = 4;

function shingles(text: string): Map<string, number> {
  const words = text.match(/[\p{L}\p{N}_]+/gu) ?? [];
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

const [binary, folder] = process.argv.slice(2);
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
for (const [name, text] of Object.entries(truth)) {
  const body = await bodyOf(name).catch((error: Error) => console.error(error.message));
  const [found, wanted] = [shingles(body ?? ""), shingles(text)];
  const shared = sum([...found].map(([shingle, count]) => Math.min(count, wanted.get(shingle) ?? 0)));
  const [precision, recall] = [shared / sum(found.values()), shared / sum(wanted.values())];
  precisions.push(precision);
  recalls.push(recall);
  console.log(`${name}\tprecision ${precision.toFixed(3)}\trecall ${recall.toFixed(3)}`);
}
await server.close();
const [precision, recall] = [sum(precisions) / precisions.length, sum(recalls) / recalls.length];
const f1 = (2 * precision * recall) / (precision + recall);
console.log(`all\tprecision ${precision.toFixed(3)}\trecall ${recall.toFixed(3)}\tF1 ${f1.toFixed(3)}`);
