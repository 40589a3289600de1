// Elements that take a click or a drag without having a control's role.

import { Kind } from "../../shared/bindings";
import { clickListeners } from "../dom/hook-client";
import type { Layout } from "../layout/layout";
import { Styled } from "../layout/style-survey";
import { type PageNode, someDescendant, textOf } from "../semantics/nodes";

const HANDLERS = ["onclick", "ondblclick", "onmousedown"];
const NEVER_CLICKABLE = /^(html|body|label|form|legend|option|path|g|use)$/;
const MAX_LISTENER_TEXT = 200;

export type Affordance = "pointer" | "listener" | "drag";

/** Why an element without a control's role might still take a click or a drag. */
export function affordanceOf(layout: Layout, role: string): Affordance | undefined {
  const { element, parent } = layout;
  const cursor = layout.mayHave(Styled.Cursor) ? layout.style.cursor : "auto";
  const ownCursor = cursor !== "auto" && cursor !== parent?.style.cursor;
  if (!ownCursor && hasActionOfItsOwn(layout)) return "pointer";
  if (!ownCursor && !layout.hasAttributes && !clickListeners.has(element)) return undefined;
  let affordance: Affordance | undefined;
  if (element.getAttribute("draggable") === "true" || (ownCursor && /^(grab|move)$/.test(cursor))) affordance = "drag";
  else if (ownCursor && cursor === "pointer") affordance = "pointer";
  else if (clickListeners.has(element) || HANDLERS.some((name) => element.hasAttribute(name))) affordance = "listener";
  else if (element.hasAttribute("aria-haspopup") || element.getAttribute("tabindex") === "0") affordance = "listener";
  // A grid listens on every cell, to select it, and on the edges by which its columns are resized.
  if (affordance === "listener" && (role === "gridcell" || cursor.endsWith("resize"))) return undefined;
  return layout.unseen || (affordance && NEVER_CLICKABLE.test(element.localName)) ? undefined : affordance;
}

/** Within something else that has the pointer, so that its cursor says nothing. */
function hasActionOfItsOwn(layout: Layout): boolean {
  const { element, tag, hasAttributes, unseen } = layout;
  if (unseen || (tag !== "a" && !(hasAttributes && element.hasAttribute("data-action")))) return false;
  // A card's title often repeats the card's action, or leaves the click to it.
  const around = element.parentElement?.closest("[data-action],[onclick]");
  const action = element.getAttribute("data-action");
  if (around && (action === null || action === around.getAttribute("data-action"))) return false;
  if (layout.style.cursor !== "pointer" || NEVER_CLICKABLE.test(tag)) return false;
  let owner = layout;
  while (owner.parent?.style.cursor === "pointer") owner = owner.parent;
  return titleLinkOf(owner.element) !== element;
}

/** A row or a card may have only the pointer, and leave the click to a link without an address that it starts with. */
export function titleLinkOf(element: Element): Element | undefined {
  const link = element.querySelector("a:not([href],[role],[onclick])");
  const title = link?.textContent.trim();
  return link && title && element.textContent.trim().startsWith(title) ? link : undefined;
}

export function affordedRole(affordance: Affordance, { element }: Layout, role: string): string {
  if (affordance === "drag") return "draggable";
  return !role && element.hasAttribute("aria-selected") && element.closest("[class*=option],[class*=list]")
    ? "option"
    : "clickable";
}

/** A list without list markup: a click in its middle would hit whichever item lies there. */
function hasLikeItems({ children }: Element): boolean {
  const [first] = children;
  const isLike = (item: Element): boolean =>
    item.localName === first?.localName && item.className === first.className && item.textContent.trim() !== "";
  return children.length >= 3 && first?.localName !== "span" && [...children].every(isLike);
}

/** Containers often listen on behalf of their children; those are not controls themselves. */
export function keepsAffordance(affordance: Affordance, layout: Layout, children: PageNode[]): boolean {
  const { box, scrolls } = layout;
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  if (scrolls || width < 2 || height < 2) return false;
  const text = textOf(children).trim();
  let controlText = 0;
  someDescendant(children, (node) => {
    if (node.k === Kind.Control) controlText += (node.n?.length ?? 0) + 1;
    return false;
  });
  // The frame of a drawn select does what its input does.
  if (text.length < MAX_LISTENER_TEXT && someDescendant(children, ({ r }) => r === "combobox")) return false;
  if (affordance !== "listener") return affordance === "drag" || controlText === 0 || text.length > controlText + 2;
  const listensForOthers = someDescendant(children, ({ k, r }) => k === Kind.Item || k === Kind.Row || r === "alert");
  if (hasLikeItems(layout.element)) return false;
  // A framework listens on the root of its application.
  if (layout.parent?.tag === "body" && someDescendant(children, ({ k }) => k === Kind.Heading)) return false;
  return controlText === 0 && !listensForOthers && text.length <= MAX_LISTENER_TEXT && height < 400;
}
