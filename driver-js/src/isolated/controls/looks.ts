// State that only a class or a style shows: a drawn toggle, a chosen tab. It is a guess, and results say so.

import { styleOf } from "../dom/elements";
import type { Layout } from "../layout/layout";
import { isSwatch } from "./swatches";

/** A class such as `active`, `is-active` or `tab--active`, but not `not-active`, nor Tailwind's `active:bg-red` or `fill-current`. */
const stateClass = (words: string): RegExp =>
  new RegExp(
    `(?:^|\\s)(?![^\\s]*(?::|\\b(?:not?|non|un|in|fill|stroke|text|bg|border|ring)[-_]))(?:\\S*[-_])?(?:${words})(?=\\s|$)`,
    "i",
  );
const ON_CLASS = stateClass("active|on|checked|enabled|selected|toggled");
const CHOSEN_CLASS = stateClass("active|selected|current|checked|chosen");
const REAL_BOX = "input,[role=checkbox],[role=radio],[role=switch],[aria-checked]";
const SWITCH_CLASS = /toggle|switch/i;
const BOX_CLASS = /check-?box|(^|[\s_-])radio($|[\s_-])/i;
const TABS_CLASS = /(^|[\s_-])(tabs?|tabbar|tablist|segmented|segments?|pills?)($|[\s_-])/i;
const CHOSEN_DATA = "[data-state=active],[data-state=selected],[data-state=checked],[data-state=on]";
const CHOSEN_SWITCHES = ["data-active", "data-selected", "data-checked"];
/** Comparing styles is slow, and a page has few rows of tabs. */
const MAX_GROUPS = 100;

const oddOnes = new Map<Element, Element | undefined>();

export function forgetLooks(): void {
  oddOnes.clear();
}

/** "on" or "off" for what is drawn as a switch or a box, "selected" for the chosen one of several, or else "". */
export function looksOf(layout: Layout, role: string, isBlank: boolean): string {
  const { element, tag } = layout;
  const state = (isBlank && tag !== "a" && switchState(layout)) || (role === "clickable" && boxState(element));
  if (state) return state;
  const parent = element.parentElement;
  const member = parent?.localName === "li" && parent.childElementCount === 1 ? parent : element;
  const marked = isMarked(element, CHOSEN_CLASS)
    ? element
    : member !== element && isMarked(member, CHOSEN_CLASS) && member;
  if (marked) return standsOutByMark(marked) ? "selected" : "";
  const group = member.parentElement;
  if (!group || (isBlank && !isSwatch(element)) || oddOneIn(group, tag, isBlank) !== member) return "";
  // The one link of a bar that is drawn otherwise, and leads elsewhere, is a call to action.
  const { href, pathname } = element as HTMLAnchorElement;
  return tag === "a" && /^http/.test(href) && pathname !== element.ownerDocument.location.pathname ? "" : "selected";
}

/** "Active" and "current" also mean enabled, or running. They tell of a choice only beside a like element without them. */
function standsOutByMark(element: Element): boolean {
  if (/selected|checked|chosen/i.test(element.getAttribute("class") ?? "")) return true;
  let [member, path] = [element, CSS.escape(element.localName)];
  for (let level = 0; level < 2 && member.parentElement?.childElementCount === 1; level++) {
    member = member.parentElement;
    path = `${CSS.escape(member.localName)} > ${path}:only-child`;
  }
  const peers = [...(member.parentElement?.querySelectorAll(`:scope > ${path}`) ?? [])].slice(0, 50);
  return peers.some((peer) => !isMarked(peer, CHOSEN_CLASS));
}

function isSmallSquare(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return height >= 8 && height <= 44 && Math.abs(width - height) <= height / 3;
}

function hasBoxClass(element: Element | null): boolean {
  return BOX_CLASS.test(element?.getAttribute("class") ?? "");
}

/** A real box has the state, and is listed by itself. */
function standsForRealBox(element: Element): boolean {
  const holder = hasBoxClass(element.parentElement) ? (element.parentElement ?? element) : element;
  const beside = [element, holder].flatMap((part) => [part.previousElementSibling, part.nextElementSibling]);
  const isNear = beside.some((other) => other?.matches(REAL_BOX)) || holder.querySelector(REAL_BOX) !== null;
  return isNear || Boolean(element.closest("label")?.control ?? element.closest(REAL_BOX));
}

/** For a drawn box, or the words that hold one. */
function boxState(element: Element): string {
  const parts = [element.firstElementChild, element, element.lastElementChild];
  const box = parts.find(
    (part) => part && (hasBoxClass(part) || hasBoxClass(part.parentElement)) && isSmallSquare(part),
  );
  if (!box || standsForRealBox(element)) return "";
  const holder = hasBoxClass(box) ? element : box.parentElement;
  const isTicked = /[✓✔☑●]/.test(box.textContent);
  return isTicked || [box, holder].some((part) => part && isMarked(part, ON_CLASS)) ? "on" : "off";
}

/** An element without words that only its class shows to be a choice: its page may listen for clicks further up. */
export function isDrawnChoice(element: Element): boolean {
  const holder = element.parentElement;
  if (!holder) return false;
  const isBox = hasBoxClass(element) || (hasBoxClass(holder) && holder.firstElementChild === element);
  // A chart's key has swatches too, but none of them is chosen.
  const isOffered = (): boolean => [...holder.children].slice(0, 50).some((it) => isMarked(it, CHOSEN_CLASS));
  return (isBox || (isSwatch(element) && isOffered())) && isSmallSquare(element) && !standsForRealBox(element);
}

function isMarked(element: Element, byClass: RegExp): boolean {
  if (byClass.test(element.getAttribute("class") ?? "")) return true;
  if (!element.getAttributeNames().some((name) => name.startsWith("data-"))) return false;
  return (
    element.matches(CHOSEN_DATA) || CHOSEN_SWITCHES.some((name) => /^(true|)$/.test(element.getAttribute(name) ?? "-"))
  );
}

function switchState({ element, box, style }: Layout): string {
  const classes = element.getAttribute("class") ?? "";
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  if (height < 8 || height > 44 || width > 96) return "";
  const isMarkedOn = (): boolean => [element, ...element.children].some((part) => isMarked(part, ON_CLASS));
  const isOn = (): boolean => isMarkedOn() || boxState(element) === "on";
  if (BOX_CLASS.test(classes) && width < height * 1.4) return isOn() ? "on" : "off";
  if (width < height * 1.4) return "";
  const knob = knobPlace(element, box.left, width, height);
  // A menu's "toggle" is an icon.
  if (knob === undefined && (!SWITCH_CLASS.test(classes) || element.querySelector("svg,img,i"))) return "";
  if (knob === undefined) return isMarkedOn() ? "on" : "off";
  return knob > 0.5 !== (style.direction === "rtl") ? "on" : "off";
}

/** How far along its track the middle of a round knob lies, from 0 to 1. */
function knobPlace(track: Element, left: number, width: number, height: number): number | undefined {
  const placeOf = (style: CSSStyleDeclaration, start: number, across: number, down: number): number | undefined => {
    const isRound = Number.parseFloat(style.borderTopLeftRadius) >= Math.min(down / 3, 25);
    const fits = Math.abs(across - down) <= 2 && down >= height * 0.4 && down <= height * 1.5;
    const place = (start + across / 2) / width;
    return isRound && fits && style.backgroundColor !== "rgba(0, 0, 0, 0)" && Math.abs(place - 0.5) > 0.08
      ? place
      : undefined;
  };
  for (const part of [track, ...[...track.querySelectorAll("*")].slice(0, 4)]) {
    const box = part.getBoundingClientRect();
    let place = part === track ? undefined : placeOf(styleOf(part), box.left - left, box.width, box.height);
    for (const side of ["::before", "::after"]) {
      const style = styleOf(part, side);
      if (style.content === "none" || style.position !== "absolute") continue;
      const shift = new DOMMatrix(style.transform).m41 + (Number.parseFloat(style.translate) || 0);
      const [start = 0, across = 0, down = 0] = [style.left, style.width, style.height].map(Number.parseFloat);
      place ??= placeOf(style, box.left - left + start + shift, across, down);
    }
    if (place !== undefined) return place;
  }
  return undefined;
}

/** In a row of tabs, the one that is drawn unlike all the others. */
function oddOneIn(group: Element, tag: string, ofSwatches: boolean): Element | undefined {
  const count = group.childElementCount;
  if (count < 3 || count > 12 || /^t[dh]$/.test(group.localName)) return undefined;
  const isOfTabs = group.matches("nav,[role=tablist]") || TABS_CLASS.test(group.getAttribute("class") ?? "");
  if (!isOfTabs && !ofSwatches && tag === "a") return undefined;
  if (!oddOnes.has(group) && oddOnes.size < MAX_GROUPS) oddOnes.set(group, findOddOne(group, isOfTabs, ofSwatches));
  return oddOnes.get(group);
}

function findOddOne(group: Element, isOfTabs: boolean, ofSwatches: boolean): Element | undefined {
  const members = [...group.children];
  if (members.some((member) => member.localName !== members[0]?.localName)) return undefined;
  if (group.querySelector("[aria-selected],[aria-current],[aria-pressed],:disabled")) return undefined;
  if (members.some((member) => isMarked(member, CHOSEN_CLASS))) return undefined;
  const look = (member: Element): string => {
    const style = styleOf(member.localName === "li" ? (member.firstElementChild ?? member) : member);
    if (ofSwatches) return `${style.outlineStyle} ${style.boxShadow} ${style.borderTopWidth} ${style.borderTopColor}`;
    const underline =
      style.borderTopWidth === "0px" && style.borderBottomWidth !== "0px" ? style.borderBottomColor : "";
    // Elsewhere a colour of its own marks the main button, not a choice.
    return isOfTabs ? `${underline} ${style.backgroundColor} ${style.fontWeight}` : underline;
  };
  const looks = members.map(look);
  const isAlone = (index: number): boolean => looks.filter((other) => other === looks[index]).length === 1;
  const odd = members.filter((_, index) => isAlone(index) && looks[index] !== "");
  if (new Set(looks).size !== odd.length + 1) return undefined;
  // The pointer changes what it rests on, so that one counts only if no other stands out.
  const likely = odd.length === 1 ? odd : odd.filter((member) => !member.matches(":hover"));
  return likely.length === 1 ? likely[0] : undefined;
}
