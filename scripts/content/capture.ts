// Draws each NAME.html of a folder once, and prints a line of JSON with what get_article would be given for it.
// Usage: npx tsx scripts/content/capture.ts FOLDER
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { chromiumPath, pagesIn, serve } from "../../benches/lib/setup.ts";

const READ = `
  import { visibleHtml } from "./html";
  import { metadata } from "./metadata";
  globalThis.captured = JSON.stringify({ html: visibleHtml({ orNoscript: true }).html, metadata: metadata() });`;

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: npx tsx scripts/content/capture.ts FOLDER");
const resolveDir = `${import.meta.dirname}/../../driver-js/src/isolated/data`;
const bundle = await build({ stdin: { contents: READ, resolveDir }, bundle: true, write: false });
const browser = await chromium.launch({ executablePath: chromiumPath() });
const page = await browser.newPage();
await page.goto(`${await serve(new Map([["page.html", "<!doctype html>"]]))}/page.html`);
for (const [file, html] of pagesIn(folder)) {
  // A frame that is written, read and removed in one task is never painted, which saves most of the time.
  const captured = await page.evaluate(
    ({ html, reader }) => {
      const frame = document.body.appendChild(document.createElement("iframe"));
      Object.assign(frame, { width: 1280, height: 720 });
      const inner = frame.contentWindow as unknown as typeof globalThis & { captured: string };
      inner.document.write(html);
      inner.document.close();
      inner.document.head.appendChild(inner.document.createElement("script")).textContent = reader;
      const { captured } = inner;
      frame.remove();
      return captured;
    },
    { html, reader: bundle.outputFiles[0]?.text ?? "" },
  );
  if (captured) console.log(JSON.stringify({ name: file.replace(/\.html$/, ""), ...JSON.parse(captured) }));
  else console.error(`${file} could not be read`);
}
await browser.close();
