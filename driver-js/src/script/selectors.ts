// Playwright's selector strings: CSS with its pseudo-classes for text, XPath, `text=`, `role=`, `>>`, and refs.
// The browser matches each compound. Combinators are followed here, so they cross shadow roots and frames.

import { byAttribute, byRole, byText, type Finder, fits, inOrder, inside, nth, type Words } from "./finders";
import { askPage } from "./host";
import { type PageElement, SECOND_NODE, type Tree } from "./tree";

type Test = (element: PageElement, scopes: PageElement[]) => boolean;

export const TEST_IDS = ["data-testid", "data-test-id", "data-test"];
const OWN_PSEUDO = /:(has-text|text|text-is|text-matches|contains|visible|scope)(?![\w-])/;
/** `h1` to `h6` are refs only after `ref=`. */
const REF = /^(?:(?:aria-)?ref=|@)([a-z]\d+)$|^\[ref=["']?([a-z]\d+)["']?\]$|^(?!h[1-6]$)([a-z]\d+)$/;

/** Splits where the pattern matches outside quotes and brackets. Every second part is a separator. */
export function split(text: string, separator: RegExp): string[] {
  const parts: string[] = [];
  const sticky = new RegExp(separator.source, "y");
  let [start, depth, quote] = [0, 0, ""];
  for (let at = 0; at < text.length; at++) {
    const letter = text[at] as string;
    if (letter === "\\") at++;
    else if (quote) quote = letter === quote ? "" : quote;
    else if (/["']/.test(letter) && text.includes(letter, at + 1)) quote = letter;
    else if ("([".includes(letter)) depth++;
    else if (")]".includes(letter) && depth > 0) depth--;
    else if (depth === 0) {
      sticky.lastIndex = at;
      const found = sticky.exec(text)?.[0];
      if (!found) continue;
      parts.push(text.slice(start, at), found);
      start = at + found.length;
      at = start - 1;
    }
  }
  return [...parts, text.slice(start)];
}

const between = (text: string, separator: RegExp) => split(text, separator).filter((_, index) => index % 2 === 0);

function unquoted(text: string): string {
  return /^(["']).*\1$/s.test(text.trim()) ? text.trim().slice(1, -1).replace(/\\(.)/g, "$1") : text.trim();
}

/** `"whole"`, `/pattern/i` or a part. */
function wordsOf(text: string): [Words, exact: boolean] {
  const pattern = /^\/(.*)\/([a-z]*)$/s.exec(text.trim());
  if (pattern) return [new RegExp(pattern[1] as string, pattern[2]), false];
  return [unquoted(text), unquoted(text) !== text.trim()];
}

function pseudoTest(name: string, argument: string): Test | undefined {
  const innermost =
    (isWanted: (text: string) => boolean): Test =>
    (element) =>
      isWanted(element.words) && !element.children.some((child) => isWanted(child.words));
  if (name === "visible") return ({ takesRoom }) => takesRoom;
  if (name === "scope") return (element, scopes) => scopes.includes(element);
  if (name === "has-text" || name === "contains") return ({ words }) => fits(unquoted(argument))(words);
  if (name === "text") return innermost(fits(unquoted(argument)));
  if (name === "text-is") return innermost(fits(unquoted(argument), true));
  if (name === "text-matches") {
    const [source = "", flags] = between(argument, /,/).map(unquoted);
    return innermost(fits(new RegExp(source, flags)));
  }
  if (!OWN_PSEUDO.test(argument)) return undefined;
  const inner = css(argument);
  if (name === "has") return (element) => inner([element]).length > 0;
  const matches = cached((tree) => new Set(inner([tree.root])));
  return (element) => matches(element.tree).has(element) !== (name === "not");
}

function cached<T>(make: (tree: Tree) => T): (tree: Tree) => T {
  let last: [Tree, T] | undefined;
  return (tree) => {
    if (last?.[0] !== tree) last = [tree, make(tree)];
    return last[1];
  };
}

const nativeMatches = cached(() => new Map<string, Set<PageElement>>());

function nativeTest(selector: string): Test {
  if (selector === "" || selector === "*") return () => true;
  return (element) => {
    const known = nativeMatches(element.tree);
    if (!known.has(selector)) known.set(selector, new Set(element.tree.select({ css: selector })));
    return known.get(selector)?.has(element) === true;
  };
}

function compoundTest(compound: string): Test {
  let [native = "", ...pseudos] = between(compound, /:/);
  const tests: Test[] = [];
  for (const pseudo of pseudos) {
    const name = /^[\w-]*/.exec(pseudo)?.[0] ?? "";
    // Classes or attributes may follow its closing bracket.
    const [argument = ""] = pseudo[name.length] === "(" ? split(pseudo.slice(name.length + 1), /\)/) : [];
    const closing = name.length + (pseudo[name.length] === "(" ? argument.length + 2 : 0);
    const own = pseudoTest(name, argument);
    if (own) tests.push(own);
    native += own ? pseudo.slice(closing) : `:${pseudo}`;
  }
  const all = [nativeTest(native), ...tests];
  return (element, scopes) => all.every((test) => test(element, scopes));
}

function following(combinator: string, elements: PageElement[]): PageElement[] {
  if (combinator === "") return inside(elements);
  const next = (element: PageElement): PageElement[] => {
    if (combinator === ">") return element.children.flatMap((child) => (child.tag === "slot" ? child.children : child));
    const siblings = element.parent?.children ?? [];
    const after = siblings.indexOf(element) + 1;
    return siblings.slice(after, combinator === "+" ? after + 1 : undefined);
  };
  return inOrder(elements.flatMap(next)).filter(({ isShown }) => isShown);
}

function complex(selector: string): Finder {
  const parts = split(selector.trim(), /\s*[>+~]\s*|\s+/);
  const tests = parts.map((part, index) => (index % 2 === 0 ? compoundTest(part) : undefined));
  return (scopes) => {
    const isRelative = parts[0] === "" || /:scope(?![\w-])/.test(parts[0] as string);
    let found = isRelative ? scopes : inside(scopes);
    for (const [index, test] of tests.entries()) {
      found = test ? found.filter((it) => test(it, scopes)) : following((parts[index] as string).trim(), found);
    }
    return found;
  };
}

export function css(selector: string): Finder {
  const choices = between(selector, /,/);
  if (choices.some((choice) => choice.trim() === "")) throw new SyntaxError(`"${selector}" is not a selector`);
  const finders = choices.map(complex);
  return (scopes) => inOrder(finders.flatMap((find) => find(scopes)));
}

function xpath(path: string): Finder {
  if (/^\.\.(\/\.\.)*$/.test(path)) {
    const up: Finder = (scopes) => inOrder(scopes.flatMap(({ parent }) => (parent?.id ? parent : [])));
    return (scopes) => path.split("/").reduce(up, scopes);
  }
  return (scopes) => {
    const [first] = scopes;
    if (!first) return [];
    if (first.id === 0) return inOrder(first.tree.select({ xpath: path }));
    return inOrder(first.tree.select({ xpath: path.replace(/^\//, "./"), within: scopes.map(({ id }) => id) }));
  };
}

function byRef(handle: string): Finder {
  return (scopes) => {
    const id = askPage<number>({ id_of: { handle } }) % SECOND_NODE;
    const element = scopes[0]?.tree.byId.get(id);
    return element && scopes.some((scope) => scope.holds(element)) ? [element] : [];
  };
}

function role(body: string): Finder {
  const name = /\[name=((["']).*?\2|\/.*\/[a-z]*)\s*([is])?\]/.exec(body);
  const options = name ? { name: wordsOf(name[1] as string)[0], exact: name[3] === "s" } : {};
  return byRole(/^\w*/.exec(body)?.[0] ?? "", options);
}

function part(selector: string): Finder {
  const handle = REF.exec(selector)?.slice(1).find(Boolean);
  if (handle) return byRef(handle);
  if (/^(\(*\/\/|\.\.|\.\/)/.test(selector)) return xpath(selector);
  if (/^["']/.test(selector)) return byText(...wordsOf(selector));
  const [, engine, body = ""] = /^([\w-]+)\s*=(.*)$/s.exec(selector) ?? [];
  if (engine === undefined) return css(selector);
  if (engine === "css") return css(body);
  if (engine === "xpath") return xpath(body.trim());
  if (engine === "text") return byText(...wordsOf(body));
  if (engine === "role") return role(body.trim());
  if (engine === "nth") return nth(Number(body));
  if (engine === "id") return css(`[id=${JSON.stringify(unquoted(body))}]`);
  if (engine === "visible") return (found) => found.filter(({ takesRoom }) => takesRoom === (body.trim() === "true"));
  if (TEST_IDS.includes(engine)) return byAttribute([engine], unquoted(body), true);
  throw new SyntaxError(`there is no selector engine "${engine}"`);
}

export function bySelector(selector: string): Finder {
  if (typeof selector !== "string") throw new TypeError(`a selector is a string, not ${selector}`);
  const finders = between(selector, />>/).map((piece) => part(piece.trim()));
  return (scopes) => finders.reduce((found, find) => find(found), scopes);
}
