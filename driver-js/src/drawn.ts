// Widgets that pages draw in place of native fields: selects, date boxes and code editors.
import { styleOf } from "./elements";
import { ariaStates } from "./fields";
import { ariaName, nativeName, type VisibleText } from "./names";
import { addFlag, Flag, Kind, type PageNode, someDescendant } from "./nodes";
import { tidy } from "./text";

/** Each takes its keys through a text area that nobody sees, and draws the lines itself. */
const CODE_EDITORS = ".CodeMirror,.monaco-editor,.ace_editor";
const CODE_LINES = ".CodeMirror-line,.view-line,.ace_line";
const MAX_WRAPPERS = 3;

export function codeEditorOf(element: Element): Element | null {
  return element.localName === "textarea" ? element.closest(CODE_EDITORS) : null;
}

/** Only the lines near the screen are drawn. */
export function codeIn(editor: Element): string {
  const lines = [...editor.querySelectorAll(CODE_LINES)];
  return lines.map((line) => line.textContent.replaceAll("\u200b", "").replaceAll("\u00a0", " ")).join("\n");
}

/** The native field that a widget hides and follows. Its label is the widget's. */
function replacedField(widget: Element, wrappers: number): Element | undefined {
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
  }
  const isNative = element.localName === "input" || element.localName === "select";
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
