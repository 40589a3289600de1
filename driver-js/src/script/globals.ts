// What a script finds in its scope beside the language: `page`, `tools`, `console`, timers and addresses.

import { addressOf, documentLikeness } from "./elements";
import { ask, noteLine } from "./host";
import { Locator } from "./locator";
import { offered } from "./members";
import { Page } from "./page";
import { asObject, refOf, step } from "./steps";
import { after } from "./waiting";

const MAX_TEXT = 500_000;

/** A string as it is, and anything else as compact JSON. */
export function show(value: unknown): string {
  const plain = (_: string, item: unknown): unknown => {
    if (item instanceof Map) return Object.fromEntries(item);
    if (item instanceof Set) return [...item];
    if (item instanceof Promise) return "[a promise: await it]";
    return item instanceof Error || item instanceof RegExp || typeof item === "bigint" ? String(item) : item;
  };
  const isText = typeof value === "string" || value instanceof Error;
  return (isText ? String(value) : (JSON.stringify(value, plain) ?? String(value))).slice(0, MAX_TEXT);
}

/** A locator stands for its ref in a tool's arguments. */
function withRefs(value: unknown): unknown {
  if (value instanceof Locator) return refOf(value._query.only() ?? value._query.refuse());
  if (Array.isArray(value)) return value.map(withRefs);
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withRefs(item)]));
}

function tool(_: object, name: string | symbol): unknown {
  if (typeof name === "symbol" || name === "then" || name === "toJSON") return undefined;
  return async (given: unknown = {}) => {
    noteLine();
    if (typeof given !== "object" || Array.isArray(given) || given instanceof Locator)
      throw new TypeError(`tools.${name} takes one object of arguments`);
    return asObject(step(name.replace(/[A-Z]/g, "_$&").toLowerCase(), withRefs(given ?? {}) as object));
  };
}

class SearchParameters {
  private pairs: [string, string][];

  constructor(given: string | Record<string, unknown> | Iterable<[string, unknown]> = "") {
    const decode = (text = "") => decodeURIComponent(text.replaceAll("+", " "));
    const parse = (pair: string): [string, string] => [decode(pair.split("=")[0]), decode(pair.split(/=(.*)/s)[1])];
    if (typeof given === "string") this.pairs = given.replace(/^\?/, "").split("&").filter(Boolean).map(parse);
    else {
      const entries = Symbol.iterator in given ? [...given] : Object.entries(given);
      this.pairs = entries.map(([name, value]) => [name, String(value)]);
    }
  }

  getAll = (name: string) => this.pairs.filter(([own]) => own === name).map(([, value]) => value);
  get = (name: string) => this.getAll(name)[0] ?? null;
  has = (name: string) => this.get(name) !== null;
  append = (name: string, value: unknown) => void this.pairs.push([name, String(value)]);
  entries = () => this.pairs.values();
  [Symbol.iterator] = this.entries;
  toString = () => this.pairs.map((pair) => pair.map(encodeURIComponent).join("=")).join("&");

  delete(name: string): void {
    this.pairs = this.pairs.filter(([own]) => own !== name);
  }

  set(name: string, value: unknown): void {
    this.delete(name);
    this.append(name, value);
  }
}

class Address {
  origin = "";
  pathname = "";
  hash = "";
  searchParams: SearchParameters;

  constructor(text: unknown, base?: unknown) {
    const parts = addressOf(String(text), base === undefined ? undefined : String(base));
    if (!parts) throw new TypeError(`Invalid URL: ${text}`);
    const { href: _, search, ...rest } = parts;
    Object.assign(this, rest);
    this.searchParams = new SearchParameters(search);
  }

  get search(): string {
    return `?${this.searchParams}`.replace(/^\?$/, "");
  }

  get href(): string {
    const start = this.origin === "null" ? Reflect.get(this, "protocol") : this.origin;
    return `${start}${this.pathname}${this.search}${this.hash}`;
  }

  toString(): string {
    return this.href;
  }

  toJSON(): string {
    return this.href;
  }
}

function absent(name: string, instead: string): () => never {
  return () => {
    throw new TypeError(`a script has no ${name}; ${instead}`);
  };
}

/** Returns the page. */
export function install(): Page {
  const page = offered(new Page(), "page");
  const log = (...values: unknown[]) => void ask({ log: { text: values.map(show).join(" ") } });
  Object.assign(globalThis, {
    page,
    tools: new Proxy({}, { get: tool }),
    console: { log, info: log, warn: log, error: log, debug: log, table: log },
    document: documentLikeness,
    window: globalThis,
    URL: Address,
    URLSearchParams: SearchParameters,
    setTimeout: (work: () => void, ms = 0) => after(Number(ms) || 0, work),
    clearTimeout: (cancel?: () => void) => void cancel?.(),
    fetch: absent("network", "use page.goto, and the page's own controls"),
    require: absent("modules", "it has page, tools and console"),
  });
  Object.defineProperty(globalThis, "location", { get: () => addressOf(""), configurable: true });
  return page;
}
