// A locator's chain of finders, and the one element that it must come to.

import { Flag } from "../shared/bindings";
import type { Finder, Words } from "./finders";
import { askPage, Refusal } from "./host";
import { look, type PageElement } from "./tree";
import { NOT_YET, timeouts, until } from "./waiting";

export interface Patience {
  timeout?: number;
}

/** What a refusal looks for among the page's controls. */
export interface Clue {
  words?: Words;
  role?: string;
}

/** Refusals that come before any input, and that time may mend. */
const PASSING = /^(covered|disabled|unreachable|restless|detached|gone|navigated|content_changed|twins)$/;

export function written(value: unknown): string {
  if (typeof value === "string") return `'${value}'`;
  if (value === null || typeof value !== "object" || Object.getPrototypeOf(value) !== Object.prototype)
    return `${value}`;
  const entries = Object.entries(value).map(([key, item]) => `${key}: ${written(item)}`);
  return `{${entries.join(", ")}}`;
}

export class Query {
  constructor(
    readonly find: Finder,
    readonly text: string,
    readonly clue: Clue = {},
  ) {}

  /** `call` is the method's name and arguments, for messages. */
  extend(find: Finder, [method, ...given]: [string, ...unknown[]], clue = this.clue): Query {
    const text = `${method}(${given
      .filter((it) => it !== undefined)
      .map(written)
      .join(", ")})`;
    return new Query((scopes) => find(this.find(scopes)), this.text ? `${this.text}.${text}` : text, clue);
  }

  all(): PageElement[] {
    return this.find([look().root]);
  }

  /** Refuses several, as Playwright's strict mode does. Those behind a modal dialog give way to those in it. */
  only(): PageElement | undefined {
    const all = this.all();
    const inFront = all.filter((element) => element.closest(({ flags }) => (flags & Flag.Modal) !== 0));
    const found = inFront.length > 0 ? inFront : all;
    if (found.length > 1) askPage({ ambiguous: { locator: this.text, ids: found.map((it) => it.nodeId ?? it.id) } });
    return found[0];
  }

  /** None for a ref whose element is gone. */
  ifThere(): PageElement | undefined {
    try {
      return this.only();
    } catch (error) {
      if (error instanceof Refusal && error.code === "STALE_ANCHOR") return undefined;
      throw error;
    }
  }

  refuse(): never {
    const { words, role } = this.clue;
    const plain = words instanceof RegExp ? words.source : words?.toString();
    return askPage<never>({ missing: { locator: this.text, words: plain, role, hidden: look().hiddenMatches } });
  }

  /** Waits for the element, and until the work on it is no longer refused for a passing reason. */
  on<T>(
    options: Patience | undefined,
    work: (element: PageElement, isLast: boolean) => T | typeof NOT_YET,
  ): Promise<T> {
    return until(options?.timeout ?? timeouts.action, (isLast) => {
      const element = this.only();
      if (!element) return isLast ? this.refuse() : NOT_YET;
      try {
        return work(element, isLast);
      } catch (error) {
        if (!isLast && error instanceof Refusal && PASSING.test(error.reason ?? "")) return NOT_YET;
        throw error;
      }
    });
  }
}
