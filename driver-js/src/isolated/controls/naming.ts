// Accessible names, in the specification's order of sources. It is departed from in one way: text that nobody sees
// names a control only when nothing visible does, and then only briefly.

import { tidy } from "../dom/text";
import type { Layout } from "../layout/layout";
import { layoutOf } from "../layout/visibility";
import { attribute, labelsOf } from "../semantics/names";
import { roleOf } from "../semantics/roles";
import { faceText, Gathering, holdsValue, type Piece, referencedBy } from "./name-pieces";

export interface Name {
  text: string;
  /** Without the values of the fields in its label. */
  steady: string;
}

const MAX_UNSEEN = 80;
const NONE: Name = { text: "", steady: "" };
const WORDS = /[\p{L}\p{N}]/u;
/** Without any of these in it, an element's name from its content is the text that the walk has read already. */
const ALTERS_NAME =
  "[aria-label],[aria-labelledby],[aria-owns],[aria-hidden=true]:not(svg,i:empty,span:empty),[role]:not(svg),img[alt]:not([alt='']),input,select,textarea,slot";

function fixed(text: string): Name {
  return text ? { text, steady: text } : NONE;
}

function joined(pieces: Piece[], ...sorts: Piece["sort"][]): string {
  return tidy(pieces.map(({ text, sort }) => (sorts.includes(sort) ? text : sort === "value" ? " " : "")).join(""));
}

function nameOf(pieces: Piece[], takesUnseen: () => boolean = () => true): Name {
  const has = (wanted: Piece["sort"]): boolean => pieces.some(({ sort }) => sort === wanted);
  const seen = joined(pieces, "plain", "value");
  if (WORDS.test(seen)) {
    // Where a price is drawn one way and read out another, the drawn one stands in for the words that are withheld.
    const drawn: Piece["sort"][] = has("unseen") ? ["plain", "decoration"] : ["plain"];
    if (!has("value")) return fixed(drawn.length > 1 ? joined(pieces, ...drawn) : seen);
    return { text: joined(pieces, "value", ...drawn), steady: joined(pieces, ...drawn) };
  }
  const unseen = has("unseen") && takesUnseen() ? tidy(joined(pieces, "plain", "unseen"), MAX_UNSEEN) : "";
  return fixed(unseen || joined(pieces, "plain", "decoration") || tidy(joined(pieces, "spare"), 40));
}

function together(names: Name[]): Name {
  const all = (part: keyof Name): string => tidy([...new Set(names.map((name) => name[part]))].join(" "));
  return names.length > 1 ? { text: all("text"), steady: all("steady") } : (names[0] ?? NONE);
}

export function ariaName(element: Element): Name {
  if (!element.hasAttribute("aria-labelledby")) return fixed(attribute(element, "aria-label"));
  const labels = referencedBy(element, "aria-labelledby");
  const hasNoWords = (): boolean =>
    holdsValue(roleOf(element)) ||
    !/\p{L}{2}/u.test(joined(new Gathering(element).content(layoutOf(element)), "plain", "decoration"));
  const name = together(labels.map((label) => nameOf(new Gathering(element).label(label, true), hasNoWords)));
  return name.text ? name : fixed(attribute(element, "aria-label"));
}

function nativeName(element: Element): Name {
  const { type, localName } = element as HTMLInputElement;
  if (!("labels" in element) && !localName.includes("-"))
    return fixed(localName === "area" ? attribute(element, "alt") : "");
  const face = faceText(element);
  if (face) return fixed(face);
  const name = together(labelsOf(element).map((label) => nameOf(new Gathering(element).label(label, false))));
  if (name.text || localName !== "input") return name;
  if (type === "file" || type === "image")
    return fixed(attribute(element, "title") || (type === "file" ? "Choose File" : "Submit"));
  return fixed(type === "submit" ? "Submit" : type === "reset" ? "Reset" : "");
}

/** The name that ARIA, a label or an input button's face gives. */
export function givenName(element: Element): Name {
  const name = ariaName(element);
  return name.text ? name : nativeName(element);
}

/** For where a name that changes with a neighbouring field would mislead. */
export function steadyName(element: Element): string {
  const { text, steady } = givenName(element);
  return steady || text;
}

/** Whether its name from its content may be other than the text that it shows. */
export function mayAlterName({ element, shadow }: Layout): boolean {
  return shadow !== null || (element.firstElementChild !== null && element.querySelector(ALTERS_NAME) !== null);
}

export function nameFromContent(layout: Layout): Name {
  return nameOf(new Gathering(layout.element).content(layout));
}
