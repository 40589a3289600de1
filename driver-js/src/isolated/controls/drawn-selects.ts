// Widgets that pages draw in place of native fields: selects, mostly.

import { Flag, Kind } from "../../shared/bindings";
import { closestRendered, styleOf } from "../dom/elements";
import { tidy } from "../dom/text";
import { addFlag, type PageNode, someDescendant } from "../semantics/nodes";
import { chipsBefore } from "./chips";
import { codeEditorOf } from "./code-editors";
import { steadyName } from "./naming";
import { ariaStates } from "./states";

/** Reads the text that a person sees in an element; the walker supplies it. */
export type VisibleText = (element: Element) => string;

const MAX_EDITOR_WRAPPERS = 5;
const MAX_WRAPPERS = 3;
/** How libraries mark what has been chosen, where they draw it beside an empty input. */
const CHOICE =
  /single-?value|multi-?value(?!_)|selection-item(?![\w-])|vs__selected(?![\w-])|ng-value(?![\w-])|Autocomplete-tag|^item\b/i;

const NO_CHOICE = "label,legend,svg,[class*=placeholder i],[class*=label i],[class*=icon i],[aria-live],[role=listbox]";

/** The box that a drawn select's input shares with its choices, and with no other field. */
export function wrapperOf(input: Element): Element {
  let wrapper = input;
  for (let level = 0; level < MAX_WRAPPERS && wrapper.parentElement; level++) {
    const outer = wrapper.parentElement;
    const fields =
      outer.childElementCount < 50 ? outer.querySelectorAll("input:not([type=hidden]),select,textarea,label") : [];
    if (fields.length !== 1 || outer.clientHeight > 200) break;
    wrapper = outer;
  }
  return wrapper;
}

/** Libraries without such a mark draw the choices before the input, and a placeholder after it. */
function unmarkedChoices(input: Element, wrapper: Element): Element[] {
  const isChoice = (part: Element): boolean =>
    [...part.childNodes].some(
      (child) => child.nodeType === Node.TEXT_NODE && /[\p{L}\p{N}]/u.test((child as Text).data),
    ) &&
    (part.compareDocumentPosition(input) & Node.DOCUMENT_POSITION_CONTAINED_BY) === 0 &&
    (part.compareDocumentPosition(input) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0 &&
    !part.closest(NO_CHOICE) &&
    !/:\s*$/.test(part.textContent);
  const frame = closestRendered(input.parentElement, (outer) => outer === wrapper || hasBorder(outer));
  return frame && hasBorder(frame) && !hasBorder(input) ? [...frame.querySelectorAll("*")].filter(isChoice) : [];
}

function hasBorder(element: Element): boolean {
  return element.clientTop > 0;
}

function setChoices(node: PageNode, choices: string[], isMultiple: boolean): void {
  node.v = choices.join(", ");
  if (!isMultiple && choices.length < 2) return;
  addFlag(node, Flag.Multiple);
  node.x = { ...node.x, chosen: choices };
}

function describeChoices(input: Element, node: PageNode, read: VisibleText): void {
  const wrapper = wrapperOf(input);
  const marked = [...wrapper.querySelectorAll("[class]")].filter((part) =>
    CHOICE.test(part.getAttribute("class") ?? ""),
  );
  const parts = marked.length > 0 ? marked : unmarkedChoices(input, wrapper);
  const texts = parts.map((part) => [part, tidy(part.textContent, 200).replace(/^×\s*|\s*×$/g, "")] as const);
  const shown = texts.filter(([part, text]) => text && read(part).includes(text));
  const first = shown[0]?.[0];
  const box = input.parentElement?.parentElement?.parentElement ?? input.parentElement ?? input;
  const chips = marked.length > 0 ? [] : chipsBefore(input).filter((chip) => read(box).includes(chip));
  if (chips.length > 0) setChoices(node, chips, true);
  if (chips.length > 0 || !first) return;
  // A chip has its own cross, and lies apart from the input.
  const chip = closestRendered(first, (outer) => Boolean(outer.parentElement?.contains(input)));
  const isChip = first.closest("[class*=multi i],[class*=Autocomplete-tag]") ?? chip?.querySelector("svg,button");
  setChoices(
    node,
    shown.map(([, text]) => text),
    Boolean(isChip),
  );
}

/** The native field that a widget hides and follows. Its label is the widget's. */
function replacedField(widget: Element, wrappers: number): Element | undefined {
  const inner = widget.querySelector("select");
  if (inner) return inner;
  let outer: Element | null = widget;
  for (let level = 0; outer && level <= wrappers; level++, outer = outer.parentElement) {
    const before = outer.previousElementSibling;
    if (!before?.matches("select,textarea,input")) continue;
    const { width, height } = before.getBoundingClientRect();
    const isHidden =
      Math.min(width, height) <= 2 || before.ariaHidden === "true" || styleOf(before).visibility === "hidden";
    return isHidden ? before : undefined;
  }
  return undefined;
}

/** A rich editor, often in a frame of its own, takes the place of a text area and keeps it up to date. */
function replacedTextArea(editor: Element): Element | undefined {
  const { body, defaultView } = editor.ownerDocument;
  const field = replacedField((editor === body && defaultView?.frameElement) || editor, MAX_EDITOR_WRAPPERS);
  return field?.localName === "textarea" ? field : undefined;
}

/** The input of a drawn select that shows only its choice. It still has the label and the state. */
function unseenComboboxIn(element: Element, children: PageNode[]): Element | undefined {
  if (someDescendant(children, ({ r }) => r === "combobox")) return undefined;
  const inputs = element.querySelectorAll("input[role=combobox]");
  return inputs.length === 1 && element.childElementCount < 50 ? inputs[0] : undefined;
}

/** Without the buttons that remove them. */
function choicesIn(nodes: PageNode[]): string {
  const texts = (node: PageNode): string[] =>
    node.k === Kind.Text || node.r === "clickable" ? [tidy(node.n)] : (node.children ?? []).flatMap(texts);
  return tidy(nodes.flatMap(texts).filter(Boolean).join(", "));
}

/** Gives a drawn field the name, role and state of the native one behind it. */
export function describeDrawn(element: Element, node: PageNode, children: PageNode[], read: VisibleText): void {
  const input = node.r === "clickable" ? unseenComboboxIn(element, children) : undefined;
  if (input) {
    Object.assign(node, { r: "combobox", v: choicesIn(children), n: steadyName(input) });
    addFlag(node, ariaStates(input, "combobox") & ~Flag.ReadOnly);
    if (someDescendant(children, ({ r }) => r === "button")) addFlag(node, Flag.Multiple);
  }
  const textArea = node.x?.type === "editor" ? replacedTextArea(element) : undefined;
  if (textArea) node.n = steadyName(textArea) || node.n;
  const isNative = element.localName === "input" || element.localName === "select";
  if (element.localName === "input" && node.r === "combobox" && node.v === "") describeChoices(element, node, read);
  const editor = codeEditorOf(element);
  if (!editor && (isNative ? node.n : node.r !== "combobox")) return;
  const field = replacedField(editor ?? element, isNative || editor ? 0 : MAX_WRAPPERS);
  const name = field && steadyName(field);
  if (name) Object.assign(node, { n: name, x: node.x && { ...node.x, steady: undefined } });
  if (field?.localName === "select" && !isNative) {
    const { selectedOptions, multiple } = field as HTMLSelectElement;
    setChoices(
      node,
      [...selectedOptions].map(({ label }) => tidy(label, 200)),
      multiple,
    );
  }
}

/** A drawn select may wrap its choice in a read-only box, which is no control of its own. */
export function onlyRepeats(node: PageNode, children: PageNode[]): boolean {
  const isOperable = ({ k, r, f = 0 }: PageNode): boolean =>
    k === Kind.Control && !(r === "textbox" && f & Flag.ReadOnly);
  return node.r === "combobox" && !someDescendant(children, isOperable);
}
