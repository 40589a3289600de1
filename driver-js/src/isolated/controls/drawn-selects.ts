// Widgets that pages draw in place of native fields: selects, mostly.

import { Flag, Kind } from "../../shared/bindings";
import { styleOf } from "../dom/elements";
import { tidy } from "../dom/text";
import { ariaName, nativeName, type VisibleText } from "../semantics/names";
import { addFlag, type PageNode, someDescendant } from "../semantics/nodes";
import { codeEditorOf } from "./code-editors";
import { ariaStates } from "./states";

const MAX_WRAPPERS = 3;
/** How libraries mark what has been chosen, where they draw it beside an empty input. */
const CHOICE =
  /single-?value|multi-?value(?!_)|selection-item(?![\w-])|vs__selected(?![\w-])|ng-value(?![\w-])|Autocomplete-tag|^item\b/i;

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

function describeChoices(input: Element, node: PageNode, read: VisibleText): void {
  const wrapper = wrapperOf(input);
  const marked = [...wrapper.querySelectorAll("[class]")].filter((part) =>
    CHOICE.test(part.getAttribute("class") ?? ""),
  );
  const texts = marked.map((part) => [part, tidy(part.textContent, 200).replace(/\s*×$/, "")] as const);
  const shown = texts.filter(([part, text]) => text && read(part).includes(text));
  if (shown.length === 0) return;
  node.v = shown.map(([, text]) => text).join(", ");
  if (shown.length > 1 || shown[0]?.[0].closest("[class*=multi i],[class*=Autocomplete-tag]"))
    addFlag(node, Flag.Multiple);
}

/** The native field that a widget hides and follows. Its label is the widget's. */
function replacedField(widget: Element, wrappers: number): Element | undefined {
  const inner = widget.querySelector("select");
  if (inner) return inner;
  let outer: Element | null = widget;
  for (let level = 0; outer && level <= wrappers; level++, outer = outer.parentElement) {
    const before = outer.previousElementSibling;
    if (!before?.matches("select,textarea,input")) continue;
    const isHidden = before.getBoundingClientRect().height <= 2 || styleOf(before).visibility === "hidden";
    return isHidden ? before : undefined;
  }
  return undefined;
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
    Object.assign(node, { r: "combobox", v: choicesIn(children), n: ariaName(input, read) || nativeName(input, read) });
    addFlag(node, ariaStates(input, "combobox") & ~Flag.ReadOnly);
    if (someDescendant(children, ({ r }) => r === "button")) addFlag(node, Flag.Multiple);
  }
  const isNative = element.localName === "input" || element.localName === "select";
  if (element.localName === "input" && node.r === "combobox" && node.v === "") describeChoices(element, node, read);
  const editor = codeEditorOf(element);
  if (!editor && (isNative ? node.n : node.r !== "combobox")) return;
  const field = replacedField(editor ?? element, isNative || editor ? 0 : MAX_WRAPPERS);
  const name = field && (ariaName(field, read) || nativeName(field, read));
  if (name) node.n = name;
  if (field?.localName === "select" && !isNative) {
    const { selectedOptions, multiple } = field as HTMLSelectElement;
    node.v = [...selectedOptions].map(({ label }) => tidy(label, 200)).join(", ");
    if (multiple) addFlag(node, Flag.Multiple);
  }
}

/** A drawn select may wrap its choice in a read-only box, which is no control of its own. */
export function onlyRepeats(node: PageNode, children: PageNode[]): boolean {
  const isOperable = ({ k, r, f = 0 }: PageNode): boolean =>
    k === Kind.Control && !(r === "textbox" && f & Flag.ReadOnly);
  return node.r === "combobox" && !someDescendant(children, isOperable);
}
