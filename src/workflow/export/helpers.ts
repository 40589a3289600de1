// What exported tests call. A file gets only those that it needs, so a blank line may stand only between two.
// biome-ignore-all lint/correctness/noUnusedVariables: the tests that call them are written later
// biome-ignore-all lint/performance/useDomNodeTextContent: a person sees only the text that is drawn
import { expect, type Locator, type Page, type Request, test } from "@playwright/test";

/** Runs steps. One fails if the site refuses its write or has no page for it, unless it `allows` that status. */
function watch(first: Page, ignored: string[]) {
  const tabs = [first];
  const pending = new Set<Request>();
  let answers: { request: Request; status: number }[] = [];
  type Check = "noConsoleErrors" | "noUncaughtErrors" | "noFailedRequests";
  let problems: { check: Check; text: string }[] = [];
  const note = (check: Check, text: string) =>
    ignored.some((words) => text.includes(words)) || problems.push({ check, text });
  const isWrite = (request: Request) => {
    const isOwn = tabs.some((tab) => tab.url().startsWith(new URL(request.url()).origin));
    return isOwn && request.resourceType() !== "ping" && !["GET", "HEAD", "OPTIONS"].includes(request.method());
  };
  const line = (request: Request, outcome: unknown) => `${request.method()} ${request.url()} → ${outcome}`;
  const context = first.context();
  context.on("page", (tab) => tabs.push(tab));
  // What a page writes that the step led to is that page's own doing.
  const writes = new WeakSet<Request>();
  let hasLeft = false;
  context.on("request", (request) => {
    if (isWrite(request) && (!hasLeft || request.isNavigationRequest())) {
      writes.add(request);
      pending.add(request);
    }
    hasLeft ||= request.isNavigationRequest();
  });
  context.on("response", (response) => {
    const [request, status] = [response.request(), response.status()];
    pending.delete(request);
    answers.push({ request, status });
    if (status >= 400 && !request.url().endsWith("/favicon.ico")) note("noFailedRequests", line(request, status));
  });
  context.on("requestfailed", (request) => {
    pending.delete(request);
    const why = request.failure()?.errorText ?? "";
    if (!/abort|cancel/i.test(why)) note("noFailedRequests", line(request, why));
  });
  context.on("weberror", (thrown) => note("noUncaughtErrors", `uncaught ${thrown.error()}`));
  context.on("console", (message) => {
    const isAboutNetwork = /^Failed to load resource|^WebSocket connection to/.test(message.text());
    if (message.type() === "error" && !isAboutNetwork) note("noConsoleErrors", message.text());
  });
  type Checks = Partial<Record<Check | "anyPage" | "onlyAsserts", boolean>>;
  const step = (title: string, body: () => Promise<void>, checks: Checks & { allows?: number[] } = {}) =>
    test.step(title, async () => {
      if (!checks.onlyAsserts) [answers, hasLeft] = [[], false];
      const earlier = { answers: answers.length, problems: problems.length };
      await body();
      const tab = tabs.findLast((tab) => !tab.isClosed());
      // One round trip lets in what the page did in answer. It fails if the page has left meanwhile.
      await tab?.evaluate(() => new Promise((done) => setTimeout(done))).catch(() => {});
      for (const end = Date.now() + 5000; pending.size > 0 && Date.now() < end; ) {
        await new Promise((done) => setTimeout(done, 10));
      }
      pending.clear();
      await tab?.waitForLoadState();
      const refused = answers.slice(earlier.answers).filter(({ request, status }) => {
        const isPage = request.isNavigationRequest() && !request.frame().parentFrame();
        if (checks.allows?.includes(status) || (isPage && checks.anyPage)) return false;
        return writes.has(request) ? status >= 400 : isPage && (status === 404 || status >= 500);
      });
      expect(refused.map(({ request, status }) => line(request, status))).toEqual([]);
      const from = checks.onlyAsserts ? 0 : earlier.problems;
      const own = problems.slice(from).filter(({ text }) => !checks.allows?.some((it) => text.endsWith(`→ ${it}`)));
      expect(own.filter(({ check }) => checks[check]).map(({ text }) => text)).toEqual([]);
      problems = [...problems.slice(0, from), ...own.filter(({ check }) => checks[check] === undefined)];
    });
  const requested = async (wanted: { method?: string; url?: (url: URL) => boolean; status?: number }) => {
    const fits = ({ request, status }: (typeof answers)[number]) =>
      (wanted.method ?? request.method()) === request.method() &&
      (wanted.url?.(new URL(request.url())) ?? true) &&
      (wanted.status ? status === wanted.status : status < 400);
    await expect.poll(() => answers.some(fits), "the expected request").toBe(true);
  };
  const tab = async (number: number) => {
    await expect.poll(() => tabs.length, "open tabs").toBeGreaterThanOrEqual(number);
    return tabs[number - 1] as Page;
  };
  return { step, requested, tab };
}

function required(variable: string): string {
  const value = process.env[variable];
  if (value === undefined) throw new Error(`Set ${variable} in the environment.`);
  return value;
}

/** A secret, or the present code of one that is an otpauth address. */
async function secret(variable: string): Promise<string> {
  const value = required(variable);
  if (!/^\s*otpauth:/i.test(value)) return value;
  const given = new URL(value.trim().toLowerCase()).searchParams;
  const letters = [...(given.get("secret") ?? "").toUpperCase().replace(/[^A-Z2-7]/g, "")];
  if (letters.length === 0) throw new Error(`${variable} is an otpauth address without a secret.`);
  const bits = letters.map((it) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(it).toString(2).padStart(5, "0"));
  const key = Buffer.from((bits.join("").match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2)));
  const count = Buffer.alloc(8);
  count.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 1000 / Number(given.get("period") ?? 30))));
  const { createHmac } = await import("node:crypto");
  const digest = createHmac(given.get("algorithm") ?? "sha1", key)
    .update(count)
    .digest();
  const code = digest.readUInt32BE(digest.readUInt8(digest.length - 1) & 15) & 0x7fffffff;
  return `${code}`.padStart(10, "0").slice(-Number(given.get("digits") ?? 6));
}

function literally(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

/** The source of a pattern for these words, with any punctuation between them. `{}` stands for a number or an age. */
function wording(text: string): string {
  const words = text.match(/\{\}|[0-9A-Za-z\u00c0-\u1fff\u3040-\ud7ff]+/g) ?? [text.trim()];
  const gap = "[^0-9A-Za-z\\u00c0-\\u1fff\\u3040-\\ud7ff]*";
  return gap + words.map((word) => (word === "{}" ? ".*?" : literally(word))).join(gap) + gap;
}

/** A whole name, whatever icons and asterisks stand around it. */
function named(name: string): RegExp {
  return new RegExp(`^${wording(name)}$`, "i");
}

/** Those with the whole name, or else those with it as a part. */
async function best(find: (name: string | RegExp) => Locator, name: string, waits = true): Promise<Locator> {
  if (waits) await expect(find(name).first()).toBeAttached();
  return (await find(named(name)).count()) > 0 ? find(named(name)) : find(name);
}

function anyNamed(scope: Pick<Page, "getByRole" | "getByLabel">, name: string | RegExp): Locator {
  const roles = ["button", "link", "menuitem", "tab", "option", "treeitem"] as const;
  const labelled = scope.getByLabel(name).filter({ visible: true });
  return roles.reduce((found, role) => found.or(scope.getByRole(role, { name })), labelled);
}

/** The one of several like controls whose row has these texts, under these headings. */
async function among(
  controls: Locator,
  { row = [], details = [], sections = [] }: { row?: string[]; details?: string[]; sections?: string[] },
  waits = true,
): Promise<Locator> {
  const patterns = [row, details, sections].map((texts) =>
    texts.map((text) => `(?<![0-9a-z])${wording(text)}(?<![0-9a-z](?=[0-9a-z]))`),
  );
  const fitting = () =>
    controls.evaluateAll((all, [row = [], details = [], sections = []]) => {
      const has = (text: string, wanted: string[]) => wanted.every((source) => new RegExp(source, "i").test(text));
      const words = (part: Element) => {
        const inner = [part, ...part.querySelectorAll("*")].flatMap((it) => [
          ...[...it.childNodes].filter((child) => child.nodeType === 3).map((text) => text.textContent),
          ...["aria-label", "alt", "title", "href"].map((name) => it.getAttribute(name)),
          (it as HTMLInputElement).value,
        ]);
        return `${(part as HTMLElement).innerText} ${inner.join(" ")}`;
      };
      // The most of the page that holds this control and none of the others, or its table row.
      const own = (control: Element) => {
        let part = control;
        const isShared = (above: Element) => all.some((other) => other !== control && above.contains(other));
        while (part.parentElement && !part.matches("tr, [role=row]") && !isShared(part.parentElement))
          part = part.parentElement;
        return part;
      };
      const heading = (control: Element) => {
        const headings = [
          ...control.ownerDocument.querySelectorAll("h1, h2, h3, h4, h5, h6, legend, caption, [role=heading]"),
        ];
        return headings.findLast((it) => it.compareDocumentPosition(control) & Node.DOCUMENT_POSITION_FOLLOWING)
          ?.textContent;
      };
      let found = all.filter((control) => has(words(own(control)), row));
      if (found.length > 1) found = found.filter((control) => has(words(own(control)), details));
      const isUnder = (control: Element) => has(`${heading(control)} ${words(own(control))}`, sections.slice(0, 1));
      if (found.length > 1 || row.length === 0) found = found.filter(isUnder);
      return found.map((control) => all.indexOf(control));
    }, patterns);
  let found: number[] = [];
  const look = async () => {
    found = await fitting();
    if (waits) expect(found, `${controls} with ${JSON.stringify([...row, ...sections])}`).toHaveLength(1);
  };
  await expect(look).toPass({ timeout: 5000 });
  return found.length === 0 ? controls.and(controls.locator("xpath=self::*[false()]")) : controls.nth(found[0] ?? 0);
}

function rowOf(words: Locator): Locator {
  return words.locator("xpath=ancestor-or-self::*[self::tr or .//a or .//button or .//input or .//select][1]");
}

function frame(scope: Pick<Page, "frameLocator">, name: string) {
  const text = JSON.stringify(name);
  return scope.frameLocator(
    `iframe:is([name=${text} i], [title*=${text} i], [aria-label*=${text} i], [src*=${text} i])`,
  );
}

/** Gives any kind of field its value. */
async function enter(field: Locator, value: string | string[] | boolean): Promise<void> {
  const kind = await field.evaluate((it) => it.getAttribute("role") ?? (it as HTMLInputElement).type ?? "");
  const values = [value].flat().map(String);
  const isOn = /^(true|yes|on|1|checked)$/i.test(`${value}`);
  if (await field.evaluate((it) => it.localName === "select")) {
    await field.selectOption(values);
  } else if (!/checkbox|radio|switch/.test(kind)) {
    if (!/combobox|listbox/.test(kind)) return field.fill(values.join(", "));
    for (const label of values) {
      await field.click();
      const typedInto = field.page().locator("input:focus:not([readonly])");
      if (await typedInto.count()) await typedInto.fill(label);
      await field
        .page()
        .getByRole("option", { name: named(label) })
        .click();
    }
  } else if (isOn || /^(false|no|off|0|unchecked)$/i.test(`${value}`)) {
    await field.setChecked(isOn);
  } else {
    const group = field.locator("xpath=ancestor::*[count(.//input | .//*[@aria-checked]) > 1][1]");
    for (const label of values) await group.getByRole(kind as "radio", { name: named(label) }).check();
  }
}

/** By the named button nearest to the field, by its form's default button, or by Enter. */
async function submit(field: Locator, name?: string): Promise<void> {
  const form = field.locator("xpath=ancestor::form[1]");
  if (name !== undefined) {
    const buttons = await best((name) => field.page().getByRole("button", { name }), name);
    const own = buttons.and(form.getByRole("button"));
    return ((await own.count()) > 0 ? own.first() : buttons).click();
  }
  const button = form.locator("button:not([type]), [type=submit]").first();
  await ((await button.isVisible()) ? button.click() : field.press("Enter"));
}

async function upload(control: Locator, files: string[]): Promise<void> {
  if (await control.evaluate((it) => it.matches("input[type=file]"))) return control.setInputFiles(files);
  const [chooser] = await Promise.all([control.page().waitForEvent("filechooser"), control.click()]);
  await chooser.setFiles(files);
}

/** Answers the page's next dialogs in turn: true accepts, false dismisses, and a text is a prompt's answer. */
function answer(page: Page, ...answers: (boolean | string)[]): void {
  const [given, ...later] = answers;
  page.once("dialog", async (dialog) => {
    const isAlert = dialog.type() === "alert";
    if (isAlert || later.length > 0) answer(page, ...(isAlert ? answers : later));
    await (given === false ? dialog.dismiss() : dialog.accept(given === true ? undefined : given));
  });
}

async function expectValue(element: Locator, wanted: string | string[] | boolean): Promise<void> {
  const held = () =>
    element.evaluate((it) => {
      if (it instanceof HTMLSelectElement) return [...it.selectedOptions].map((option) => option.label);
      if (it.matches("[type=checkbox], [type=radio]")) return [`${(it as HTMLInputElement).checked}`];
      return [
        it.ariaChecked ??
          (it.matches("input, textarea") ? (it as HTMLInputElement).value : (it as HTMLElement).innerText),
      ];
    });
  const plain = (texts: unknown[]) => texts.map((text) => `${text}`.trim().replace(/\s+/g, " ")).sort();
  await expect.poll(async () => plain(await held())).toEqual(plain([wanted].flat()));
}

/** `*` stands for anything. */
function glob(pattern: string): RegExp {
  return new RegExp(`^${pattern.split("*").map(literally).join(".*")}/?$`);
}

/** Whether an address has this path, and with a `?` this query. */
function at(base: string, pattern: string): (url: URL) => boolean {
  const prefix = base ? new URL(base).pathname.replace(/\/$/, "") : "";
  const decoded = (text: string) =>
    text.replace(/(%[0-9a-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());
  return (url) => {
    const path = decoded(
      (/^\w+:/.test(pattern) ? url.origin : "") + url.pathname + (pattern.includes("?") ? url.search : ""),
    );
    return ["", prefix].some((start) => glob(decoded(start + pattern).replace(/\/$/, "")).test(path));
  };
}
