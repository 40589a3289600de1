// What follows from an element's tag alone, looked up once for each element.

import { memoize } from "./memoize";
import { type Defaults, defaultsOf } from "./style-survey";

export interface Tag {
  name: string;
  /** Nothing of it is drawn. */
  isSkipped: boolean;
  isFrame: boolean;
  /** Its children are not what it shows. */
  isLeaf: boolean;
  mayHostShadow: boolean;
  /** Other elements may slot their children into a shadow tree of the browser's own. */
  isPlainParent: boolean;
  defaults: Defaults | undefined;
}

const SKIPPED = /^(head|script|style|noscript|template|link|meta|title|desc|defs|datalist|wbr|rp)$/;
const LEAVES = /^(input|select|textarea|img|video|audio|canvas|object|embed|progress|meter)$/;
const NEVER_HOSTS = /^(table|tbody|tr|td|th|ul|ol|li|a|b|i|em|strong|sup|cite)$/;
const tagNamed = memoize((name) => describe(interned(name)));

export function tagOf(element: Element): Tag {
  return tagNamed(element.localName);
}

/** A string that was a property's key is compared with a literal by its address. One from the DOM is not. */
function interned(text: string): string {
  return Object.keys({ [text]: true })[0] ?? text;
}

function describe(name: string): Tag {
  const defaults = defaultsOf(name);
  return {
    name,
    isSkipped: SKIPPED.test(name),
    isFrame: name === "iframe" || name === "frame",
    isLeaf: LEAVES.test(name),
    mayHostShadow: !NEVER_HOSTS.test(name),
    isPlainParent: defaults !== undefined || /^(body|table|form)$/.test(name),
    defaults,
  };
}
