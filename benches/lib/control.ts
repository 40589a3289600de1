// The control page of the one server that has it, open in a browser of the person's own.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { chromiumPath, scratch } from "./setup.ts";

export async function openControlPage(): Promise<{ browser: Browser; page: Page }> {
  const file = readdirSync(scratch).find((name) => name.startsWith("control-page-"));
  if (!file) throw new Error("no server with a control page is running");
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = await chromium.launch({ executablePath: chromiumPath(), args });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(readFileSync(join(scratch, file), "utf8").trim());
  await page.locator("#screen").waitFor();
  return { browser, page };
}
