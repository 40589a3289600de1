// Prints a PDF's text as JSON, a line for each page. It runs in a process of its own, which a PDF may hang or crash.
// Arguments: the folder of pdf.js, and the file.

import { readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";

const MAX_MEMORY = 1.5e9;

interface PdfPage {
  getTextContent(): Promise<{ items: { str?: string; hasEOL?: boolean }[] }>;
  getAnnotations(): Promise<
    { fieldName?: string; alternativeText?: string; fieldValue?: unknown; password?: boolean }[]
  >;
  cleanup(): void;
}

interface PdfJs {
  getDocument(options: object): { promise: Promise<{ numPages: number; getPage(number: number): Promise<PdfPage> }> };
}

/** Waits until the line is written, since the next page may never end. */
function say(line: object): Promise<unknown> {
  return new Promise((written) => process.stdout.write(`\n${JSON.stringify(line)}\n`, written));
}

async function textOf(page: PdfPage): Promise<string> {
  const { items } = await page.getTextContent();
  const fields = (await page.getAnnotations()).filter((it) => it.fieldName && it.fieldValue && !it.password);
  const filled = fields.map((field) => `\n[${field.alternativeText || field.fieldName}: ${field.fieldValue}]`);
  page.cleanup();
  return [...items.map((item) => (item.str ?? "") + (item.hasEOL ? "\n" : "")), ...filled].join("").toWellFormed();
}

async function main([folder = "", file = ""]: string[]): Promise<void> {
  // Unpacked streams lie outside the heap, and this thread is busy with them.
  const watch = `setInterval(() => process.memoryUsage.rss() > ${MAX_MEMORY} && process.kill(process.pid, "SIGKILL"), 100)`;
  new Worker(watch, { eval: true }).unref();
  // pdf.js wants it for drawing, which is never done here.
  Object.assign(globalThis, { DOMMatrix: class {} });
  const load = (name: string): Promise<unknown> => import(pathToFileURL(join(folder, "legacy/build", name)).href);
  await load("pdf.worker.min.mjs");
  const pdfjs = (await load("pdf.min.mjs")) as PdfJs;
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
