// Keeps Porthole's own console lines, and the content of secret fields, out of what upstream's tools see.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { upstream } from "./upstream";

const OWN_LINE = "porthole:";
let isCovered = false;

/** Changes the classes of a page and its locators, so once is enough. `style` covers secret fields in every frame. */
export function cover(page: Page, style: string): void {
  if (isCovered) return;
  isCovered = true;
  const tabs = upstream.Tab.prototype;
  const handle = tabs._handleConsoleMessage;
  tabs._handleConsoleMessage = function (message) {
    if (!message.text.startsWith(OWN_LINE)) handle.call(this, message);
  };
  const pages: Page = Object.getPrototypeOf(page);
  const list = pages.consoleMessages;
  pages.consoleMessages = async function (options) {
    return (await list.call(this, options)).filter((message) => !message.text().startsWith(OWN_LINE));
  };
  for (const subjects of [pages, Object.getPrototypeOf(page.locator("html")) as Page]) {
    const take = subjects.screenshot;
    subjects.screenshot = function (options) {
      return take.call(this, { ...options, style });
    };
  }
}

/** The driver writes all contexts' traces into one folder. Copies one trace, and only the resources that it names. */
export function collectTrace(scratch: string, name: string, destination: string): void {
  const folders = readdirSync(scratch).map((entry) => join(scratch, entry));
  const source = folders.find((folder) => existsSync(join(folder, `${name}.trace`)));
  if (!source) return;
  mkdirSync(destination, { recursive: true });
  let named = "";
  for (const file of [`${name}.trace`, `${name}.network`].filter((file) => existsSync(join(source, file)))) {
    const lines = readFileSync(join(source, file), "utf8").split("\n");
    const kept = lines.filter((line) => !line.includes(`"text":"${OWN_LINE}`)).join("\n");
    writeFileSync(join(destination, file), kept);
    named += kept;
  }
  for (const folder of readdirSync(source, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
    for (const file of readdirSync(join(source, folder.name)).filter((file) => named.includes(file))) {
      cpSync(join(source, folder.name, file), join(destination, folder.name, file), { recursive: true });
    }
  }
}
