// A control's value. A secret field's value is set aside for the vault and never put in a node.

import { type Extra, Flag } from "../../shared/bindings";
import { watchField } from "../dom/changes";
import { passwordFields } from "../dom/hook-client";
import { clean, tidy } from "../dom/text";
import { attribute } from "../semantics/names";
import { addFlag, type PageNode } from "../semantics/nodes";
import { isEditingHost } from "../semantics/roles";
import { codeEditorOf, codeIn } from "./code-editors";
import { drawsItsInput } from "./key-targets";
import { isSecretField } from "./secret-fields";

const MAX_OPTIONS = 20_000;
const MAX_VALUE = 200_000;
const MAX_CODE = 2_000_000;
const MAX_BOX_LENGTH = 6;
const MAX_BOX_WIDTH = 70;

/** How many characters fit a box that may be one of several for one value. -1 if only its width says so. */
function roomIn(input: HTMLInputElement): number | undefined {
  if (!/^(text|tel|number|password)$/.test(input.type)) return undefined;
  if (input.maxLength > 0) return input.maxLength <= MAX_BOX_LENGTH ? input.maxLength : undefined;
  return input.offsetWidth <= MAX_BOX_WIDTH ? -1 : undefined;
}

/** Fills in the value, and what else a caller needs to set it. `content` is the text that the control shows. */
export function describeValue(element: Element, node: PageNode, content: string, secrets: string[]): void {
  const extra: Partial<Extra> = {};
  const input = element as HTMLInputElement;
  const tag = element.localName;
  if (tag === "input" || tag === "select" || tag === "textarea" || tag === "progress") watchField(element);
  const editor = codeEditorOf(element);
  if (editor) {
    const { text, isWhole } = codeIn(element, editor);
    node.v = clean(text.slice(0, MAX_CODE));
    extra.type = "code";
    if (text.length > MAX_CODE) node.v += "\n… (the rest is too long to read)";
    if (!isWhole) node.v += "\n… (only the lines near the screen; get_text reads all)";
    addFlag(node, isWhole ? Flag.Editable : Flag.Editable | Flag.Virtual);
  } else if (drawsItsInput(element)) {
    extra.type = "keys";
  } else if (tag === "select") {
    const { options, selectedOptions } = element as HTMLSelectElement;
    const offered = [...options]
      .filter((option) => option.style.display !== "none" && !option.hidden)
      .slice(0, MAX_OPTIONS);
    extra.options = offered.map((option) => tidy(option.label, 200));
    node.v = [...selectedOptions].map((option) => tidy(option.label, 200)).join(", ");
    addFlag(node, Flag.Editable);
  } else if (tag === "input" && input.type === "file") {
    extra.type = "file";
    node.v = tidy([...(input.files ?? [])].map((file) => file.name).join(", ")) || undefined;
  } else if (
    tag === "textarea" ||
    (tag === "input" && !/^(button|submit|reset|image|checkbox|radio)$/.test(input.type))
  ) {
    addFlag(node, Flag.Editable);
    if (!/^(text|textarea|search|number|range)$/.test(input.type)) extra.type = input.type;
    if (isSecretField(element, node.n ?? "")) {
      addFlag(node, input.value ? Flag.Secret | Flag.Filled : Flag.Secret);
      if (passwordFields.has(input) || input.autocomplete.includes("password")) addFlag(node, Flag.Password);
      if (input.value) secrets.push(input.value.toWellFormed());
    } else node.v = clean(input.value.slice(0, MAX_VALUE));
    const placeholder = attribute(element, "placeholder");
    if (placeholder && placeholder !== node.n) extra.placeholder = placeholder;
    extra.room = roomIn(input);
    const spoken = input.type === "range" ? attribute(element, "aria-valuetext") : "";
    if (spoken && spoken !== node.v) extra.hint = spoken;
    extra.min = attribute(element, "min") || (input.type === "range" ? "0" : undefined);
    extra.max = attribute(element, "max") || (input.type === "range" ? "100" : undefined);
  } else if (tag === "progress" || tag === "meter") {
    if (element.hasAttribute("value")) node.v = String(input.value);
    extra.max = String(input.max);
  } else if (/^(slider|spinbutton|progressbar|meter)$/.test(node.r ?? "")) {
    node.v = attribute(element, "aria-valuenow") || (node.r === "progressbar" && tidy(content, 40)) || undefined;
    extra.min = attribute(element, "aria-valuemin") || undefined;
    extra.max = attribute(element, "aria-valuemax") || undefined;
    const spoken = attribute(element, "aria-valuetext");
    if (spoken && spoken !== node.v) extra.hint = spoken;
  } else if (/^(textbox|searchbox|combobox)$/.test(node.r ?? "")) {
    node.v = content;
    if (isEditingHost(element)) {
      addFlag(node, Flag.Editable);
      extra.type = "editor";
    }
  }
  if (tag === "textarea" || extra.type === "editor" || extra.type === "code") extra.lines = true;
  if (Object.values(extra).some((value) => value !== undefined)) node.x = extra;
}
