// Playwright's `Locator`: finding, reading, acting and waiting.

import { Flag } from "../shared/bindings";
import { evaluated, fieldValue, likenessOf } from "./elements";
import { byAttribute, byLabel, byRole, byText, fits, inOrder, nth, type RoleOptions, type Words } from "./finders";
import { askPage } from "./host";
import { offered } from "./members";
import { type Clue, type Patience, Query } from "./query";
import { bySelector, TEST_IDS } from "./selectors";
import { refOf, step } from "./steps";
import type { PageElement } from "./tree";
import { NOT_YET, timeouts, until } from "./waiting";

interface Exactness {
  exact?: boolean;
}

interface Filter {
  hasText?: Words;
  hasNotText?: Words;
  has?: Locator;
  hasNot?: Locator;
  visible?: boolean;
}

interface Clicking extends Patience {
  button?: string;
  clickCount?: number;
  modifiers?: string[];
}

/** Text, or the name of a secret that the launch gave. */
export type Entry = string | number | { secret_ref: string };
type Choice = string | { value?: string; label?: string; index?: number };
export type Waiting = Patience & { state?: string };

/** Inputs that are set, not typed into. */
const PICKED = /^(date|time|datetime-local|month|week|color|range)$/;

export function entered(entry: Entry, key: "text" | "value"): object {
  if (entry === undefined || entry === null) throw new TypeError(`${entry} cannot be typed`);
  return typeof entry === "object" ? { secret_ref: entry.secret_ref } : { [key]: String(entry) };
}

export function keysOf(key: string): string {
  return key.replace(/(^|\+) $/, "$1Space");
}

function passes({ hasText, hasNotText, has, hasNot, visible }: Filter): (element: PageElement) => boolean {
  const [wanted, unwanted] = [hasText, hasNotText].map((words) => (words === undefined ? undefined : fits(words)));
  const holds = (element: PageElement, inner: Locator) => inner._query.find([element]).length > 0;
  return (element) =>
    (!wanted || wanted(element.words)) &&
    !unwanted?.(element.words) &&
    (visible === undefined || visible === element.takesRoom) &&
    (!has || holds(element, has)) &&
    !(hasNot && holds(element, hasNot));
}

/** By its value or its label, as Playwright does. A drawn select is left to the tool. */
function labelOf(select: PageElement, choice: Choice): string {
  const { value, label, index } = typeof choice === "object" ? choice : { value: `${choice}`, label: `${choice}` };
  const options = select.tag === "select" ? select.children : [];
  const byValue = options.find(
    ({ attributes }, at) => (value !== undefined && attributes.value === value) || at === index,
  );
  const isShared = options.some((other) => other !== byValue && other.words === byValue?.words);
  return (isShared ? byValue?.attributes.value : undefined) ?? byValue?.words ?? label ?? value ?? `option ${index}`;
}

/** What a page and a locator have in common. */
export class Scope {
  constructor(readonly _query: Query) {}

  protected _narrowed(...given: Parameters<Query["extend"]>): Locator {
    return locatorOf(this._query.extend(...given));
  }

  locator(selector: string | Locator, filter?: Filter): Locator {
    const isGiven = selector instanceof Locator;
    const find = isGiven ? selector._query.find : bySelector(selector);
    const found = this._narrowed(find, ["locator", selector], isGiven ? selector._query.clue : {});
    return filter ? found.filter(filter) : found;
  }

  /** Every locator looks into frames, so this only narrows. */
  frameLocator(selector: string): Locator {
    return this.locator(selector);
  }

  getByRole(role: string, options?: RoleOptions): Locator {
    return this._narrowed(byRole(role, options), ["getByRole", role, options], { role, words: options?.name ?? "" });
  }

  getByText(words: Words, options?: Exactness): Locator {
    return this._narrowed(byText(words, options?.exact), ["getByText", words, options], { words });
  }

  getByLabel(words: Words, options?: Exactness): Locator {
    const clue: Clue = { words, role: "textbox" };
    return this._narrowed(byLabel(words, options?.exact), ["getByLabel", words, options], clue);
  }

  getByPlaceholder(words: Words, options?: Exactness): Locator {
    const find = byAttribute(["placeholder"], words, options?.exact);
    return this._narrowed(find, ["getByPlaceholder", words, options], { words, role: "textbox" });
  }

  getByTitle(words: Words, options?: Exactness): Locator {
    return this._narrowed(byAttribute(["title"], words, options?.exact), ["getByTitle", words, options], { words });
  }

  getByAltText(words: Words, options?: Exactness): Locator {
    return this._narrowed(byAttribute(["alt"], words, options?.exact), ["getByAltText", words, options], { words });
  }

  getByTestId(id: Words): Locator {
    return this._narrowed(byAttribute(TEST_IDS, id, true), ["getByTestId", id], {});
  }

  async $(selector: string): Promise<Locator | null> {
    return (await this.$$(selector))[0] ?? null;
  }

  $$(selector: string): Promise<Locator[]> {
    return this.locator(selector).all();
  }

  $eval(selector: string, work: unknown, given?: unknown): Promise<unknown> {
    return this.locator(selector).first().evaluate(work, given);
  }

  $$eval(selector: string, work: unknown, given?: unknown): Promise<unknown> {
    return this.locator(selector).evaluateAll(work, given);
  }
}

export class Locator extends Scope {
  toString(): string {
    return this._query.text;
  }

  toJSON(): string {
    return this._query.text;
  }

  filter(filter: Filter = {}): Locator {
    const test = passes(filter);
    return this._narrowed((found) => found.filter(test), ["filter", filter]);
  }

  first(): Locator {
    return this._narrowed(nth(0), ["first"]);
  }

  last(): Locator {
    return this._narrowed(nth(-1), ["last"]);
  }

  nth(index: number): Locator {
    return this._narrowed(nth(index), ["nth", index]);
  }

  and(other: Locator): Locator {
    const [own, theirs] = [this._query, other._query];
    const find = (scopes: PageElement[]) => {
      const also = new Set(theirs.find(scopes));
      return own.find(scopes).filter((element) => also.has(element));
    };
    return locatorOf(new Query(find, `${own.text}.and(${theirs.text})`, own.clue));
  }

  or(other: Locator): Locator {
    const [own, theirs] = [this._query, other._query];
    const find = (scopes: PageElement[]) => inOrder([...own.find(scopes), ...theirs.find(scopes)]);
    return locatorOf(new Query(find, `${own.text}.or(${theirs.text})`, own.clue));
  }

  contentFrame(): Locator {
    return locatorOf(this._query);
  }

  /** Each keeps to its element while that is on the page, so removing one row does not shift the others. */
  async all(): Promise<Locator[]> {
    return this._query.all().map(({ id, tree: { visit } }, index) => {
      const { find, text, clue } = this._query.extend(nth(index), ["nth", index]);
      const same = (scopes: PageElement[]) => {
        const tree = scopes[0]?.tree;
        const element = tree?.visit === visit ? tree.byId.get(id) : undefined;
        return element?.isShown ? [element].filter((it) => scopes.some((scope) => scope.holds(it))) : find(scopes);
      };
      return locatorOf(new Query(same, text, clue));
    });
  }

  async count(): Promise<number> {
    return this._query.all().length;
  }

  async allInnerTexts(): Promise<string[]> {
    return this._query.all().map(({ lines }) => lines);
  }

  allTextContents(): Promise<string[]> {
    return this.allInnerTexts();
  }

  innerText(options?: Patience): Promise<string> {
    return this._query.on(options, ({ lines }) => lines);
  }

  textContent(options?: Patience): Promise<string> {
    return this.innerText(options);
  }

  inputValue(options?: Patience): Promise<string> {
    return this._query.on(options, ({ field }) => fieldValue(field) ?? this._isNo("field"));
  }

  getAttribute(name: string, options?: Patience): Promise<string | null> {
    return this._query.on(options, (element) => element.attribute(name));
  }

  async isVisible(): Promise<boolean> {
    return this._query.ifThere()?.takesRoom ?? false;
  }

  async isHidden(): Promise<boolean> {
    return !(await this.isVisible());
  }

  isChecked(options?: Patience): Promise<boolean> {
    const isMixed = ({ flags }: PageElement) => (flags & Flag.Mixed) !== 0;
    return this._query.on(options, ({ field }) => field.isOn ?? (isMixed(field) ? false : this._isNo("checkbox")));
  }

  isDisabled(options?: Patience): Promise<boolean> {
    return this._query.on(options, ({ field }) => isDisabled(field));
  }

  isEnabled(options?: Patience): Promise<boolean> {
    return this._query.on(options, ({ field }) => !isDisabled(field));
  }

  isEditable(options?: Patience): Promise<boolean> {
    return this._query.on(
      options,
      ({ field }) => field.value !== null && !(field.flags & (Flag.Disabled | Flag.ReadOnly)),
    );
  }

  /** Porthole's own view, with refs that `locator` takes. */
  ariaSnapshot(options?: Patience): Promise<string> {
    const isWhole = ({ tag }: PageElement) => tag === "body" || tag === "html";
    return this._query.on(options, (it) => step("get_page_view", isWhole(it) ? {} : { location: refOf(it) }).text);
  }

  evaluate(work: unknown, given?: unknown, options?: Patience): Promise<unknown> {
    return this._query.on(options, (element) => evaluated(work, likenessOf(element), given));
  }

  async evaluateAll(work: unknown, given?: unknown): Promise<unknown> {
    return evaluated(work, this._query.all().map(likenessOf), given);
  }

  waitFor({ state = "visible", timeout = timeouts.wait }: Waiting = {}): Promise<void> {
    if (!/^(visible|attached|hidden|detached)$/.test(state)) throw new TypeError(`there is no state "${state}"`);
    const query = this._query;
    const shouldGo = state === "hidden" || state === "detached";
    return until(timeout, (isLast) => {
      const element = query.ifThere();
      const isThere = element !== undefined && (element.takesRoom || state.endsWith("tached"));
      if (isThere !== shouldGo) return undefined;
      if (!isLast) return NOT_YET;
      return shouldGo ? askPage({ timed_out: { awaited: `${query.text} to go`, ms: timeout } }) : query.refuse();
    });
  }

  click(options: Clicking = {}): Promise<void> {
    const { button, clickCount, modifiers } = options;
    return this._act(options, (element) => {
      if (element.tag !== "option")
        step("click", { location: refOf(element), button, click_count: clickCount, modifiers });
      else set(element.parent as PageElement, { value: element.words, match: "exact" });
    });
  }

  dblclick(options?: Clicking): Promise<void> {
    return this.click({ ...options, clickCount: 2 });
  }

  hover(options?: Patience): Promise<void> {
    return this._query.on(options, (element) => void step("hover", { location: refOf(element) }));
  }

  fill(entry: Entry, options?: Patience): Promise<void> {
    return this._act(options, ({ field }) => {
      if (PICKED.test(field.attributes.type ?? "")) set(field, entered(entry, "value"));
      else step("type_text", { location: refOf(field), clear_first: true, ...entered(entry, "text") });
    });
  }

  clear(options?: Patience): Promise<void> {
    return this.fill("", options);
  }

  pressSequentially(entry: Entry, options?: Patience & { delay?: number }): Promise<void> {
    const given = { delay_ms: options?.delay, ...entered(entry, "text") };
    return this._act(options, ({ field }) => step("type_text", { location: refOf(field), ...given }));
  }

  type(entry: Entry, options?: Patience & { delay?: number }): Promise<void> {
    return this.pressSequentially(entry, options);
  }

  press(key: string, options?: Patience): Promise<void> {
    return this._act(options, (element) => step("press_keys", { location: refOf(element), keys: keysOf(key) }));
  }

  /** By a key that does nothing. */
  focus(options?: Patience): Promise<void> {
    return this.press("Shift", options);
  }

  setChecked(checked: boolean, options?: Patience): Promise<void> {
    return this._act(
      options,
      ({ field }) => field.isOn === Boolean(checked) || set(field, { value: Boolean(checked) }),
    );
  }

  check(options?: Patience): Promise<void> {
    return this.setChecked(true, options);
  }

  uncheck(options?: Patience): Promise<void> {
    return this.setChecked(false, options);
  }

  selectOption(choice: Choice | Choice[], options?: Patience): Promise<string[]> {
    return this._query.on(options, ({ field }, isLast) => {
      const labels = [choice].flat().map((one) => labelOf(field, one));
      const chosen = labels.map((label) =>
        field.children.find(({ words, attributes }) => words === label || attributes.value === label),
      );
      // Options often arrive after another field is set.
      if (!isLast && (isDisabled(field) || (field.tag === "select" && chosen.includes(undefined)))) return NOT_YET;
      const isList = labels.length !== 1 || (field.flags & Flag.Multiple) !== 0;
      set(field, { value: isList ? labels : labels[0], match: field.tag === "select" ? "exact" : undefined });
      return labels.map((label, at) => chosen[at]?.attributes.value ?? label);
    });
  }

  dragTo(target: Locator, options?: Patience): Promise<void> {
    return this._query.on(options, (element, isLast) => {
      const destination = target._query.only();
      if (!destination) return isLast ? target._query.refuse() : NOT_YET;
      return void step("drag", { location: refOf(element), to: refOf(destination) });
    });
  }

  async setInputFiles(files: string | string[], options?: Patience): Promise<void> {
    const upload = (location: unknown) => void step("upload_file", { location, files: [files].flat() });
    // A file input is usually hidden, and only the tool can reach it then.
    const css = /^locator\('(.*)'\)(\.first\(\))?$/.exec(this._query.text)?.[1];
    if (css && !this._query.only()) return upload({ css });
    return this._query.on(options, ({ field }) => upload(refOf(field)));
  }

  scrollIntoViewIfNeeded(options?: Patience): Promise<void> {
    return this._query.on(options, (element) => void step("scroll", { action: "to", location: refOf(element) }));
  }

  /** Waits while the element is disabled, and then lets the tool say so. */
  private _act(options: Patience | undefined, work: (element: PageElement) => unknown): Promise<void> {
    return this._query.on(options, (element, isLast) =>
      isDisabled(element.field) && !isLast ? NOT_YET : void work(element),
    );
  }

  private _isNo(kind: string): never {
    throw new TypeError(`${this._query.text} is no ${kind}`);
  }
}

function isDisabled(element: PageElement): boolean {
  return ((element.closest(({ isControl }) => isControl)?.flags ?? 0) & Flag.Disabled) !== 0;
}

function set(field: PageElement, entry: object): void {
  step("fill_form", { fields: [{ ref: refOf(field), ...entry }] });
}

function locatorOf(query: Query): Locator {
  return offered(new Locator(query), "locator");
}
