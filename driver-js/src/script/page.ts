// Playwright's `Page`: the tab that the last step ended on.

import { addressOf, evaluated } from "./elements";
import { askPage } from "./host";
import { type Entry, entered, keysOf, Locator, Scope, type Waiting } from "./locator";
import { offered } from "./members";
import { type Patience, Query, written } from "./query";
import { type DialogHandler, dialogHandlers, step, steps } from "./steps";
import { look } from "./tree";
import { after, NOT_YET, timeouts, until } from "./waiting";

type Address = string | RegExp | ((url: unknown) => boolean);
type Loading = Patience & { waitUntil?: string };

/** The older forms that take a selector first, as `page.click(selector)` does. They take the first match. */
const BY_SELECTOR = `click dblclick hover fill type press focus check uncheck setChecked selectOption setInputFiles
  innerText textContent inputValue getAttribute isVisible isHidden isChecked isEnabled isDisabled`.split(/\s+/);
const QUIET_MS = 100;

/** How many steps had been taken at the last `waitForTimeout`. */
let waitedAfter = -1;

export function globPattern(glob: string): RegExp {
  const pieces: Record<string, string> = { "**": ".*", "*": "[^/]*" };
  const source = glob.replace(/\*\*|\*|\{[^{}]*\}|[^\w]/g, (piece) => {
    const choices = piece.length > 1 && piece.startsWith("{") && piece.slice(1, -1).split(",");
    return choices ? `(${choices.map((it) => it.replace(/\W/g, "\\$&")).join("|")})` : (pieces[piece] ?? `\\${piece}`);
  });
  return new RegExp(`^${source}$`);
}

function absolute(url: string): string {
  return /^[/?#.]/.test(url) ? (addressOf(url)?.href ?? url) : url;
}

function waitUntil<T>(awaited: string, options: Patience | undefined, test: () => T): Promise<T> {
  const ms = options?.timeout ?? timeouts.wait;
  return until(ms, (isLast) => test() || (isLast ? askPage<never>({ timed_out: { awaited, ms } }) : NOT_YET));
}

/** A step returns only once the page has answered it, so such a wait need only let the steps beside it go first. */
function afterSteps<T>(value: T): Promise<T> {
  return new Promise((resolve) => after(0, () => resolve(value)));
}

/** `await page.goto(…)` alone is an expression, and its response is not a value that was asked for. */
export const responses = new WeakSet<object>();

export class Page extends Scope {
  readonly keyboard = offered(
    {
      press: async (key: string) => void step("press_keys", { keys: keysOf(key) }),
      type: async (text: Entry) => void step("type_text", entered(text, "text")),
      insertText: async (text: Entry) => void step("type_text", entered(text, "text")),
    },
    "keyboard",
  );

  readonly mouse = offered(
    {
      click: async (x: number, y: number, options?: { button?: string; clickCount?: number }) =>
        void step("click", {
          location: { coordinate: { x, y } },
          button: options?.button,
          click_count: options?.clickCount,
        }),
      move: async (x: number, y: number) => void step("hover", { location: { coordinate: { x, y } } }),
      wheel: async (_: number, amount: number) => void step("scroll", { amount }),
    },
    "mouse",
    "it has click, move and wheel; to drag, use locator.dragTo",
  );

  constructor() {
    super(new Query((scopes) => scopes, ""));
    for (const name of BY_SELECTOR) {
      const method = Reflect.get(Locator.prototype, name);
      Reflect.set(this, name, (selector: string, ...rest: unknown[]) =>
        method.apply(this.locator(selector).first(), rest),
      );
    }
  }

  /** For `async ({ page }) => …`. */
  get page(): Page {
    return offered(this, "page");
  }

  url(): string {
    return addressOf("")?.href ?? "";
  }

  async title(): Promise<string> {
    return look().title;
  }

  async goto(url: string, options?: Loading): Promise<object> {
    return this._navigate({ url: absolute(String(url)) }, options);
  }

  async goBack(options?: Loading): Promise<object> {
    return this._navigate({ action: "back" }, options);
  }

  async goForward(options?: Loading): Promise<object> {
    return this._navigate({ action: "forward" }, options);
  }

  async reload(options?: Loading): Promise<object> {
    return this._navigate({ action: "reload" }, options);
  }

  async ariaSnapshot(): Promise<string> {
    return step("get_page_view").text;
  }

  async evaluate(work: unknown, given?: unknown): Promise<unknown> {
    return evaluated(work, given);
  }

  dragAndDrop(source: string, target: string, options?: Patience): Promise<void> {
    return this.locator(source).first().dragTo(this.locator(target).first(), options);
  }

  waitForURL(address: Address, options?: Patience): Promise<unknown> {
    const pattern =
      typeof address === "string" ? globPattern(address.startsWith("/") ? `**${address}` : address) : address;
    const holds = () => (pattern instanceof RegExp ? this.url().search(pattern) >= 0 : pattern(new URL(this.url())));
    return waitUntil(`the address ${written(address)}`, options, holds).then(() => undefined);
  }

  async waitForSelector(selector: string, options?: Waiting): Promise<Locator> {
    const first = this.locator(selector).first();
    await first.waitFor(options);
    return first;
  }

  waitForFunction(work: unknown, given?: unknown, options?: Patience): Promise<unknown> {
    return waitUntil("the function to hold", options, () => evaluated(work, given));
  }

  /** Ends early once the page has settled. A second wait with no step between is a poll, and ends at a change. */
  waitForTimeout(ms: number): Promise<void> {
    const isPoll = waitedAfter === steps.taken;
    waitedAfter = steps.taken;
    let [last, since] = [look(), Date.now()];
    return until(Math.max(1, Number(ms) || 0), (isLast) => {
      const hasChanged = look() !== last;
      if (hasChanged) [last, since] = [look(), Date.now()];
      return isLast || (isPoll ? hasChanged : Date.now() - since >= QUIET_MS) ? undefined : NOT_YET;
    });
  }

  waitForLoadState(): Promise<void> {
    return afterSteps(undefined);
  }

  waitForNavigation(): Promise<null> {
    return afterSteps(null);
  }

  waitForResponse(): Promise<object> {
    return afterSteps(
      offered({}, "response", "the result lists each write's status, and tools.list_requests has more"),
    );
  }

  setDefaultTimeout(ms: number): void {
    timeouts.action = ms;
    timeouts.wait = ms;
  }

  on(event: string, handler: DialogHandler): void {
    this._listen(event, handler, false);
  }

  once(event: string, handler: DialogHandler): void {
    this._listen(event, handler, true);
  }

  off(_: string, handler: DialogHandler): void {
    dialogHandlers.delete(handler);
  }

  private _listen(event: string, handler: DialogHandler, isOnce: boolean): void {
    if (event !== "dialog") throw new TypeError(`the only event is "dialog", not "${event}"`);
    dialogHandlers.set(handler, isOnce);
  }

  /** A navigation waits until the page settles, which is what `waitUntil` is given for. */
  private _navigate(where: object, options: Loading | undefined): object {
    const status = Number(step("navigate", { ...where, timeout_ms: options?.timeout }).header.status ?? 200);
    const url = this.url();
    const response = offered({ status: () => status, ok: () => status < 400, url: () => url }, "response");
    responses.add(response);
    return response;
  }
}
