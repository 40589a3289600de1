// Keeps Porthole's own console lines, and the content of secret fields, out of what upstream's tools see.
import type { Page } from "playwright-core";
import { upstream } from "./upstream";

export const OWN_LINE = "porthole:";
let isInstalled = false;

/** Changes the classes of a page and its locators, so once is enough. `style` covers secret fields in every frame. */
export function installMasking(page: Page, style: string): void {
  if (isInstalled) return;
  isInstalled = true;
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
