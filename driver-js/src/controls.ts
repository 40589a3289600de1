// Turns an element that a person can operate into a control node.
import { codeEditorOf } from "./code";
import { describeDrawn, onlyRepeats } from "./drawn";
import { renderedParent, styleOf } from "./elements";
import { ariaStates, describeValue } from "./fields";
import { clickListeners } from "./marks";
import { ariaName, attribute, controlHint, labelsOf, nativeName, unseenName, type VisibleText } from "./names";
import { addFlag, findDescendant, Kind, type PageNode, someDescendant, textOf } from "./nodes";
import { isEditingHost } from "./roles";
import type { Sight } from "./sight";
import { Styled } from "./styling";
import { tidy } from "./text";
import { sightOf } from "./visibility";

const NAMED_BY_AUTHOR = /^(textbox|searchbox|combobox|listbox|slider|spinbutton|progressbar|meter)$/;
const HANDLERS = ["onclick", "ondblclick", "onmousedown"];
const NEVER_CLICKABLE = /^(html|body|label|form|legend|option|path|g|use)$/;
/** A control with more text than this is a card: its content is read as well as its name. */
const MAX_PLAIN_NAME = 120;
const MAX_LISTENER_TEXT = 200;

export type Invitation = "pointer" | "listener" | "drag";

/** Why an element without a control's role might still take a click or a drag. */
export function invitationOf(sight: Sight, role: string): Invitation | undefined {
  const { element, parent } = sight;
  const cursor = sight.mayHave(Styled.Cursor) ? sight.style.cursor : "auto";
  const ownCursor = cursor !== "auto" && cursor !== parent?.style.cursor;
  if (!ownCursor && !sight.hasAttributes && !clickListeners.has(element)) return undefined;
  let invitation: Invitation | undefined;
  if (element.getAttribute("draggable") === "true" || (ownCursor && /^(grab|move)$/.test(cursor))) invitation = "drag";
  else if (ownCursor && cursor === "pointer") invitation = "pointer";
  else if (clickListeners.has(element) || HANDLERS.some((name) => element.hasAttribute(name))) invitation = "listener";
  else if (element.hasAttribute("aria-haspopup") || element.getAttribute("tabindex") === "0") invitation = "listener";
  // A grid listens on every cell, to select it, and on the edges by which its columns are resized.
  if (invitation === "listener" && (role === "gridcell" || cursor.endsWith("resize"))) return undefined;
  return sight.unseen || (invitation && NEVER_CLICKABLE.test(element.localName)) ? undefined : invitation;
}

export function invitedRole(invitation: Invitation, { element }: Sight, role: string): string {
  if (invitation === "drag") return "draggable";
  return !role && element.hasAttribute("aria-selected") && element.closest("[class*=option],[class*=list]")
    ? "option"
    : "clickable";
}

/** Containers often listen on behalf of their children; those are not controls themselves. */
export function acceptsInvitation(invitation: Invitation, sight: Sight, children: PageNode[]): boolean {
  const { box, scrolls } = sight;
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
  if (invitation !== "listener") return invitation === "drag" || controlText === 0 || text.length > controlText + 2;
  const listensForOthers = someDescendant(children, ({ k, r }) => k === Kind.Item || k === Kind.Row || r === "alert");
  // A framework listens on the root of its application.
  if (sight.parent?.tag === "body" && someDescendant(children, ({ k }) => k === Kind.Heading)) return false;
  return controlText === 0 && !listensForOthers && text.length <= MAX_LISTENER_TEXT && height < 400;
}

/** Pages hide native checkboxes and file inputs behind a styled label or box, which then stands for them. */
export function standIn(sight: Sight): Sight | undefined {
  const { element, box, parent } = sight;
  const editor = codeEditorOf(element);
  if (editor) return closestShown(sightOf(editor), 0);
  if (element.localName !== "input" && element.localName !== "select") return undefined;
  // This one only carries a drawn control's value into its form.
  if (element.matches("[hidden],[aria-hidden=true]") && sight.style.pointerEvents === "none") return undefined;
  const isTransparent =
    sight.gone === "opacity" && !sight.unseen && box.right - box.left > 4 && box.bottom - box.top > 4;
  // A drawn select keeps its input out of sight while it shows a choice.
  if (element.matches("input[role=combobox]") && /opacity|transform/.test(sight.gone ?? "")) {
    return box.right - box.left < 10 || isTransparent ? closestShown(parent, 1) : undefined;
  }
  if (!/^(checkbox|radio|file|range)$/.test((element as HTMLInputElement).type)) {
    return isTransparent && sight.position === "absolute" && element.localName === "select" ? sight : undefined;
  }
  if (isTransparent) return sight;
  const label = labelsOf(element)
    .map(sightOf)
    .find(({ gone, unseen }) => !gone && !unseen);
  const wrapper = renderedParent(element);
  const inStyledBox = sight.gone !== "display-none" && wrapper && styleOf(wrapper).cursor === "pointer";
  return label ?? (inStyledBox && parent && !parent.unseen ? parent : undefined);
}

function closestShown(start: Sight | null, levels: 0 | 1): Sight | undefined {
  const isShown = (sight: Sight | null | undefined): boolean =>
    Boolean(sight && !sight.gone && !sight.unseen && sight.box.bottom - sight.box.top > 4);
  return [start, start?.parent].slice(0, levels + 1).find(isShown) ?? undefined;
}

export function describeControl(
  element: Element,
  node: PageNode,
  children: PageNode[],
  visibleText: VisibleText,
  secrets: string[],
): void {
  const role = node.r ?? "";
  const shown = textOf(children);
  const content = tidy(shown, 200_000);
  const fromContent = !NAMED_BY_AUTHOR.test(role) && element.localName !== "input";
  node.n = ariaName(element, visibleText) || nativeName(element, visibleText);
  if (!node.n && fromContent) {
    node.n = /[\p{L}\p{N}]/u.test(content) ? tidy(content) : unseenName(element) || tidy(content);
  }
  node.n ||= attribute(element, "title") || attribute(element, "placeholder") || attribute(element, "aria-placeholder");
  addFlag(node, ariaStates(element, role));
  if (role === "link") node.v = tidy(element.getAttribute("href"), 4000);
  else describeValue(element, node, isEditingHost(element) ? linesOf(children) : content, secrets);
  if (role !== "link" && role !== "button") describeDrawn(element, node, children, visibleText);
  if (!node.n) {
    const icon = findDescendant(children, (child) => child.x?.hint !== undefined)?.x?.hint;
    node.x = { ...node.x, hint: node.x?.hint || icon || (role === "link" ? "" : controlHint(element)) || undefined };
  }
  const isStructured =
    someDescendant(children, ({ k }) => k === Kind.Control || k === Kind.Heading) && !onlyRepeats(node, children);
  // A link's own words belong to its sentence, even where a label names it otherwise.
  const isRelabelled = fromContent && role === "link" && /\S{2}/.test(content) && content !== node.n;
  if (node.x?.type === "code") return;
  if (isStructured || isRelabelled || (fromContent && content.length > MAX_PLAIN_NAME)) node.children = children;
}

/** An editor's text, with a line for each paragraph. */
function linesOf(nodes: PageNode[]): string {
  const piece = (node: PageNode): string => {
    if (node.k === Kind.Break) return "\n";
    const isBlock = node.children && node.k !== Kind.Control && node.k !== Kind.Span && node.k !== Kind.Row;
    return isBlock ? `\n${linesOf(node.children ?? [])}\n` : textOf([node]);
  };
  const lines = nodes.map(piece).join("").slice(0, 200_000).toWellFormed().split("\n");
  return lines
    .map((line) => tidy(line, line.length))
    .filter(Boolean)
    .join("\n");
}
