// A control's value. A secret field's value is set aside for the vault and never put in a node.

import { type Extra, Flag } from "../../shared/bindings";
import { watchField } from "../dom/changes";
import { passwordFields } from "../dom/hook-client";
import { clean, tidy } from "../dom/text";
import { attribute } from "../semantics/names";
import { addFlag, type PageNode } from "../semantics/nodes";
import { isEditingHost } from "../semantics/roles";
import { codeEditorOf, codeIn, drawsOnlyPart } from "./code-editors";
import { isSecretField } from "./secret-fields";

const MAX_OPTIONS = 20_000;
const MAX_VALUE = 200_000;

/** Fills in the value, and what else a caller needs to set it. `content` is the text that the control shows. */
export function describeValue(element: Element, node: PageNode, content: string, secrets: string[]): void {
  const extra: Partial<Extra> = {};
  const input = element as HTMLInputElement;
  const tag = element.localName;
  if (tag === "input" || tag === "select" || tag === "textarea" || tag === "progress") watchField(element);
  const editor = codeEditorOf(element);
  if (editor) {
    node.v = clean(codeIn(editor).slice(0, MAX_VALUE));
    extra.type = "code";
    if (drawsOnlyPart(editor)) node.v += "\n… (only the lines near the screen)";
    addFlag(node, Flag.Editable);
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
    extra.min = attribute(element, "min") || (input.type === "range" ? "0" : undefined);
    extra.max = attribute(element, "max") || (input.type === "range" ? "100" : undefined);
  } else if (tag === "progress" || tag === "meter") {
    if (element.hasAttribute("value")) node.v = String(input.value);
    extra.max = String(input.max);
  } else if (/^(slider|spinbutton|progressbar|meter)$/.test(node.r ?? "")) {
    node.v = attribute(element, "aria-valuenow") || undefined;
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
  if (Object.values(extra).some((value) => value !== undefined)) node.x = extra;
}
