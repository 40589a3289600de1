// A control's state and value. A secret field's value is set aside for the vault and never put in a node.
import { watchField } from "./changes";
import { codeEditorOf, codeIn, drawsOnlyPart } from "./code";
import { styleOf } from "./elements";
import { passwordFields } from "./marks";
import { attribute } from "./names";
import { addFlag, type Extra, Flag, type PageNode } from "./nodes";
import { isEditingHost } from "./roles";
import { clean, tidy } from "./text";

const MAX_OPTIONS = 20_000;
const MAX_VALUE = 200_000;
const CHECKABLE = /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/;
const SECRET_AUTOCOMPLETE = /password|cc-number|cc-csc|one-time-code/;
const SECRET_WORDS =
  /\b(pass ?(word|wort|code|phrase)|passwd|pwd|pin|cv[vc]2?|csc|t?otp|[2m]fa|(card|cc) ?(number|num|no)|credit card|(security|verification|one time|auth\w*) code)\b/i;

export function isSecretField(element: Element, name: string): boolean {
  if (element.localName !== "input") return false;
  const input = element as HTMLInputElement;
  if (input.type === "password") passwordFields.add(input);
  if (passwordFields.has(input)) return true;
  if (!/^(text|tel|number)$/.test(input.type)) return false;
  if (SECRET_AUTOCOMPLETE.test(input.getAttribute("autocomplete") ?? "")) return true;
  const words = `${input.name} ${input.id} ${name}`.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_-]/g, " ");
  return SECRET_WORDS.test(words.replace(/pin ?code|password hint/gi, "")) || isCardNumber(input.value);
}

function isCardNumber(value: string): boolean {
  const digits = value.replace(/[ -]/g, "");
  if (!/^[2-6]\d{13,18}$/.test(digits)) return false;
  const luhn = [...digits].reverse().map((digit, index) => Number(digit) * (1 + (index % 2)));
  return luhn.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

export function isDisabled(element: Element): boolean {
  if (element.matches(":disabled") || element.closest("[aria-disabled=true]")) return true;
  return element.matches(".disabled") && styleOf(element).pointerEvents === "none";
}

export function ariaStates(element: Element, role: string): number {
  const is = (name: string, value = "true"): boolean => element.getAttribute(name) === value;
  const native = element as HTMLInputElement;
  let flags = isDisabled(element) ? Flag.Disabled : 0;
  // Links are most of a page's controls, and few have a state.
  if (role === "link" && !element.getAttributeNames().some((name) => name.startsWith("aria-"))) return flags;
  if (CHECKABLE.test(role) || element.hasAttribute("aria-checked")) {
    // A drawn switch keeps its state in ARIA, and may let its unseen box fall out of step.
    const isDrawn = role === "switch" && element.hasAttribute("aria-checked") && native.offsetWidth <= 1;
    const isNative = element.localName === "input" && !isDrawn;
    if (isNative ? native.indeterminate || is("data-indeterminate") : is("aria-checked", "mixed")) flags |= Flag.Mixed;
    else flags |= (isNative ? native.checked : is("aria-checked")) ? Flag.Checked : Flag.Unchecked;
  }
  if (element.localName === "summary") {
    flags |= element.parentElement?.hasAttribute("open") ? Flag.Expanded : Flag.Collapsed;
  } else if (element.hasAttribute("aria-expanded")) flags |= is("aria-expanded") ? Flag.Expanded : Flag.Collapsed;
  if (is("aria-selected")) flags |= Flag.Selected;
  if (is("aria-pressed")) flags |= Flag.Pressed;
  if (element.hasAttribute("aria-current") && !is("aria-current", "false")) flags |= Flag.Current;
  if (role === "link" || role === "button") return flags;
  if (native.required || is("aria-required")) flags |= Flag.Required;
  if (native.readOnly || is("aria-readonly")) flags |= Flag.ReadOnly;
  if (is("aria-invalid") || element.matches(":user-invalid")) flags |= Flag.Invalid;
  if (native.multiple || is("aria-multiselectable")) flags |= Flag.Multiple;
  return flags;
}

/** Fills in the value, and what else a caller needs to set it. `content` is the text that the control shows. */
export function describeValue(element: Element, node: PageNode, content: string, secrets: string[]): void {
  const extra: Extra = {};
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
