// Wraps each object that a script is given: a call notes its line, and an unknown name fails with the nearest one.

import { noteLine } from "./host";

const TABS = "use tools.manage_tabs({action, page}), after which `page` is the selected tab";
const ADVICE: Record<string, string> = {
  context: TABS,
  waitForEvent: `a step waits for what it causes; for a new tab, ${TABS}; for a file, use tools.download({action: "wait"})`,
  request: "a script has no network; use page.goto",
  route: "use tools.set_routing",
  content: "use page.innerText('body') or tools.get_text()",
  innerHTML: "use innerText or getAttribute",
  outerHTML: "use innerText or getAttribute",
  screenshot: "use tools.take_screenshot()",
  boundingBox: "use tools.inspect_element({location})",
};
/** The language and libraries look for these on any value. */
const OPTIONAL = new Set(["then", "toJSON", "length"]);

function distance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (const [line, letter] of [...from].entries()) {
    const next = [line + 1];
    for (let at = 0; at < to.length; at++) {
      const swap = (row[at] as number) + Number(letter !== to[at]);
      next.push(Math.min(swap, (row[at + 1] as number) + 1, (next[at] as number) + 1));
    }
    row = next;
  }
  return row[to.length] as number;
}

export function nearest(wanted: string, names: string[]): string | undefined {
  const cost = (name: string) => distance(wanted.toLowerCase(), name.toLowerCase()) / (name.length + wanted.length);
  return names.toSorted((a, b) => cost(a) - cost(b))[0];
}

function namesOf(target: object | null): string[] {
  if (!target || target === Object.prototype) return [];
  const own = Object.getOwnPropertyNames(target).filter((name) => name !== "constructor" && !name.startsWith("_"));
  return [...own, ...namesOf(Object.getPrototypeOf(target))];
}

export function offered<T extends object>(target: T, called: string, advice?: string): T {
  return new Proxy(target, {
    get(_, name) {
      const member = Reflect.get(target, name);
      if (typeof name === "symbol" || OPTIONAL.has(name) || name === "constructor") return member;
      if (!(name in target)) {
        const instead = ADVICE[name] ?? advice ?? `the nearest is ${called}.${nearest(name, namesOf(target))}`;
        throw new TypeError(`there is no ${called}.${name}; ${instead}`);
      }
      if (typeof member !== "function" || name.startsWith("_")) return member;
      return (...given: unknown[]) => {
        noteLine();
        return member.apply(target, given);
      };
    },
    set(_, name) {
      throw new TypeError(`${called}.${String(name)} cannot be set; ${advice ?? "use a locator's fill or check"}`);
    },
  });
}
