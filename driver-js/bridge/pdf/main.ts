// Prints a PDF's text as JSON, a line for each page. It runs in a process of its own, which a PDF may hang or crash.
// Arguments: the folder of pdf.js, and the file.

import { readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";

import { type PdfPage, textOf } from "./page";

const MAX_MEMORY = 1.5e9;

interface PdfJs {
  getDocument(options: object): { promise: Promise<{ numPages: number; getPage(number: number): Promise<PdfPage> }> };
}

/** Waits until the line is written, since the next page may never end. */
function say(line: object): Promise<unknown> {
  return new Promise((written) => process.stdout.write(`\n${JSON.stringify(line)}\n`, written));
}

async function main([folder = "", file = ""]: string[]): Promise<void> {
  // Unpacked streams lie outside the heap, and this thread is busy with them.
  const watch = `setInterval(() => process.memoryUsage.rss() > ${MAX_MEMORY} && process.kill(process.pid, "SIGKILL"), 100)`;
  new Worker(watch, { eval: true }).unref();
  // pdf.js wants it for drawing, which is never done here.
  Object.assign(globalThis, { DOMMatrix: class {} });
  const build = join(folder, "legacy/build");
  // pdf.js joins words that are near each other, also across the cells of a tight table. This pinned version is made
  // to give each word with its own place.
  const worker = readFileSync(join(build, "pdf.worker.min.mjs"), "utf8").replace(
    "spaceInFlowMax=.6*",
    "spaceInFlowMax=0*",
  );
  await import(`data:text/javascript;base64,${Buffer.from(worker).toString("base64")}`);
  const pdfjs = (await import(pathToFileURL(join(build, "pdf.min.mjs")).href)) as PdfJs;
  const data = new Uint8Array(readFileSync(file));
  const options = { data, cMapUrl: `${join(folder, "cmaps")}/`, isEvalSupported: false, verbosity: 0 };
  const document = await pdfjs.getDocument(options).promise.catch((error: Error) => error);
  if (document instanceof Error || !("numPages" in document)) {
    await say({ refused: (document as Error).name });
    return;
  }
  await say({ pages: document.numPages });
  for (let number = 1; number <= document.numPages; number++) {
    await say({
      text: await document
        .getPage(number)
        .then(textOf)
        .catch(() => null),
    });
  }
}

main(process.argv.slice(1)).catch((error: Error) => {
  writeSync(1, `\n${JSON.stringify({ failed: String(error.message) })}\n`);
});
