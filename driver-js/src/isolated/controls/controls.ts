// Turns an element that a person can operate into a control node.

import { Kind } from "../../shared/bindings";
import { renderedParent, styleOf } from "../dom/elements";
import { tidy } from "../dom/text";
import type { Layout } from "../layout/layout";
import { layoutOf } from "../layout/visibility";
import {
  ariaName,
  attribute,
  controlHint,
  labelsOf,
  nativeName,
  unseenName,
  type VisibleText,
} from "../semantics/names";
import { addFlag, findDescendant, type PageNode, someDescendant, textOf } from "../semantics/nodes";
import { isEditingHost } from "../semantics/roles";
import { codeEditorOf } from "./code-editors";
import { describeDrawn, onlyRepeats } from "./drawn-selects";
import { screenOf } from "./key-targets";
import { ariaStates } from "./states";
import { describeValue } from "./values";

const NAMED_BY_AUTHOR = /^(textbox|searchbox|combobox|listbox|slider|spinbutton|progressbar|meter)$/;
/** A control with more text than this is a card: its content is read as well as its name. */
const MAX_PLAIN_NAME = 120;

/** Pages hide native checkboxes and file inputs behind a styled label or box, which then stands for them. */
export function standIn(layout: Layout): Layout | undefined {
  const { element, box, parent } = layout;
  const screen = codeEditorOf(element) ?? screenOf(element);
  if (screen) return closestShown(layoutOf(screen), 0);
  if (element.localName !== "input" && element.localName !== "select") return undefined;
  // This one only carries a drawn control's value into its form.
  if (element.matches("[hidden],[aria-hidden=true]") && layout.style.pointerEvents === "none") return undefined;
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

function closestShown(start: Layout | null, levels: 0 | 1): Layout | undefined {
  const isShown = (layout: Layout | null | undefined): boolean =>
    Boolean(layout && !layout.gone && !layout.unseen && layout.box.bottom - layout.box.top > 4);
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
  // Ace would be renamed by each move of its caret.
  if (element.localName === "textarea") node.n = node.n.replace(/,? ?Cursor at row \d+$/, "");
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
