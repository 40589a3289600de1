// Turns an element that a person can operate into a control node.

import { Flag, Kind } from "../../shared/bindings";
import { renderedParent, styleOf } from "../dom/elements";
import { tidy } from "../dom/text";
import type { Layout } from "../layout/layout";
import { layoutOf } from "../layout/visibility";
import { attribute, controlHint, iconHint, labelsOf } from "../semantics/names";
import { addFlag, findDescendant, hasFlag, type PageNode, someDescendant, textOf } from "../semantics/nodes";
import { isEditingHost } from "../semantics/roles";
import { codeEditorOf } from "./code-editors";
import { describeDrawn, onlyRepeats, type VisibleText } from "./drawn-selects";
import { screenOf } from "./key-targets";
import { holdsValue } from "./name-pieces";
import { ariaName, givenName, mayAlterName, nameFromContent } from "./naming";
import { ariaStates } from "./states";
import { describeValue } from "./values";

/** A control with more text than this is a card: its content is read as well as its name. */
const MAX_PLAIN_NAME = 120;

/** Pages hide native checkboxes and file inputs behind a styled label or box, which then stands for them. */
export function standIn(layout: Layout): Layout | undefined {
  const { element, box, parent } = layout;
  const screen = codeEditorOf(element) ?? screenOf(element);
  if (screen) return closestShown(layoutOf(screen), 0);
  if (element.localName !== "input" && element.localName !== "select") return undefined;
  // This one only carries a drawn control's value into its form.
  const isCarrier = element.matches("[hidden],[aria-hidden=true]") && layout.style.pointerEvents === "none";
  if (isCarrier && !element.matches("label:not(:has([role])) > :is([type=checkbox],[type=radio])")) return undefined;
  const isTransparent =
    layout.gone === "opacity" && !layout.unseen && box.right - box.left > 4 && box.bottom - box.top > 4;
  // A drawn select keeps its input out of sight while it shows a choice.
  if (element.matches("input[role=combobox]") && /opacity|transform/.test(layout.gone ?? "")) {
    return box.right - box.left < 10 || isTransparent ? closestShown(parent, 1) : undefined;
  }
  if (!/^(checkbox|radio|file|range)$/.test((element as HTMLInputElement).type)) {
    return isTransparent && layout.position === "absolute" && element.localName === "select" ? layout : undefined;
  }
  if (isTransparent) return layout;
  const label = labelsOf(element)
    .map(layoutOf)
    .find(({ gone, unseen }) => !gone && !unseen);
  if (parent?.gone === "clipped") return label ?? closestShown(parent.parent, 0);
  const wrapper = renderedParent(element);
  const inStyledBox = layout.gone !== "display-none" && wrapper && styleOf(wrapper).cursor === "pointer";
  return label ?? (inStyledBox && parent && !parent.unseen ? parent : undefined);
}

/** The box or radio button that a label stands for, if that lies in something hidden, where the walk does not go. */
export function boxOutOfReach(label: HTMLLabelElement): Element | undefined {
  const input = label.control as HTMLInputElement | null;
  const wrapper = input?.parentElement;
  if (!wrapper || wrapper === label || wrapper === label.parentElement) return undefined;
  if (!/^(checkbox|radio)$/.test(input.type) || labelsOf(input)[0] !== label) return undefined;
  const { gone, parent } = layoutOf(wrapper);
  const isBoxed = gone === "clipped" && !parent?.gone && wrapper.childElementCount === 1;
  return gone && !isBoxed ? input : undefined;
}

function closestShown(start: Layout | null, levels: 0 | 1): Layout | undefined {
  const isShown = (layout: Layout | null | undefined): boolean =>
    Boolean(layout && !layout.gone && !layout.unseen && layout.box.bottom - layout.box.top > 4);
  return [start, start?.parent].slice(0, levels + 1).find(isShown) ?? undefined;
}

/** What the walk knows of a control. */
export interface Found {
  layout: Layout;
  children: PageNode[];
  inCell: boolean;
  /** Generated content in it has a description. */
  isDescribed: boolean;
}

export function describeControl(found: Found, node: PageNode, visibleText: VisibleText, secrets: string[]): void {
  const { layout, children, inCell } = found;
  const { element } = layout;
  const role = node.r ?? "";
  const content = tidy(textOf(children), 200_000);
  const fromContent = !holdsValue(role) && layout.tag !== "input";
  // Links are most of a page's controls, and only ARIA can give them a name.
  let name = layout.tag === "a" ? ariaName(element) : givenName(element);
  const isComputed = !name.text && fromContent && needsComputing(found, role, content);
  if (isComputed) name = nameFromContent(layout);
  node.n = name.text || (fromContent ? tidy(content) : "");
  node.n ||= attribute(element, "title") || attribute(element, "placeholder") || attribute(element, "aria-placeholder");
  // Ace would be renamed by each move of its caret.
  if (element.localName === "textarea") node.n = node.n.replace(/,? ?Cursor at row \d+$/, "");
  addFlag(node, ariaStates(element, role));
  if (role === "link") node.v = tidy(element.getAttribute("href"), 4000);
  else describeValue(element, node, isEditingHost(element) ? linesOf(children) : content, secrets);
  if (name.steady && name.steady !== name.text) node.x = { ...node.x, steady: name.steady };
  if (role !== "link" && role !== "button") describeDrawn(element, node, children, visibleText);
  if (!node.n) addHints(element, node, children);
  const isStructured =
    someDescendant(children, ({ k }) => k === Kind.Control || k === Kind.Heading) && !onlyRepeats(node, children);
  // A link's own words belong to its sentence, and a cell's to its table, even where a label names them otherwise.
  const keepsWords = role === "link" ? /\S{2}/ : inCell ? /[\p{L}\p{N}]/u : isComputed ? /\d|\S \S+ \S/ : undefined;
  const isRelabelled =
    fromContent && content !== node.n && keepsWords?.test(content) && (!isComputed || hasText(children));
  const isLong = fromContent && (content.length > MAX_PLAIN_NAME || (inCell && hasLines(children)));
  if (node.x?.type === "code") return;
  if (isStructured || isRelabelled || isLong) node.children = children;
}

/** Most names are the text that shows, which the walk has read already. So are those of cards, and of what has no role. */
function needsComputing({ layout, children, isDescribed }: Found, role: string, content: string): boolean {
  if (!/[\p{L}\p{N}]/u.test(content)) return true;
  if (content.length > MAX_PLAIN_NAME || role === "clickable" || role === "draggable") return false;
  const isPicture = children.length === 1 && children[0]?.k === Kind.Image;
  return isDescribed || (!isPicture && mayAlterName(layout));
}

function hasText(nodes: PageNode[]): boolean {
  return someDescendant(nodes, ({ k }) => k === Kind.Text);
}

function hasLines(nodes: PageNode[]): boolean {
  const breaks = (node: PageNode): boolean =>
    node.k === Kind.Break || hasFlag(node, Flag.Preformatted) || (node.k === Kind.Block && nodes.length > 1);
  return someDescendant(nodes, breaks);
}

/** Only an `icon` is something that a person sees. A `hint` may be no more than a class. */
function addHints(element: Element, node: PageNode, children: PageNode[]): void {
  const pictured = findDescendant(children, (child) => child.x?.hint !== undefined)?.x?.hint;
  const hint = node.x?.hint || pictured || (node.r === "link" ? "" : controlHint(element)) || undefined;
  // A swatch is often a radio button whose label is only a colour.
  const chosen = node.r === "radio" ? /^[\p{L}#][\p{L}\w -]{2,}$/u.exec(attribute(element, "value"))?.[0] : undefined;
  const isPicture = hint && (hint === pictured || hint === iconHint(element));
  node.x = { ...node.x, hint, icon: chosen ?? (isPicture ? hint : undefined) };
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
