// The commands that prepare for input, or set the values that no keystroke can.

import type { Caret, Commit, InputKind, Prepared, SelectOption } from "../../shared/bindings";
import { codeEditorOf } from "../controls/code-editors";
import { isDisabled } from "../controls/states";
import { focusedElement, isWithin, remember, requireElement } from "../dom/elements";
import { tidy } from "../dom/text";
import { pin } from "../snapshot/snapshot";
import { startAction } from "./activity";
import { aim } from "./aim";
import { facts, formOf, submittersOf } from "./facts";
import { fieldContent } from "./field-content";
import { type Expectation, guard, showsRow } from "./guard";

interface Targeted {
  id: number;
}

interface Prepare extends Targeted, Expectation {
  how: InputKind;
}

/** Fields that were given the focus here, rather than by the page. */
const entered = new WeakSet<Element>();

/** Brings the element within reach and guards it for the input to come. */
export function prepare(command: Prepare): Partial<Prepared> {
  const { id, how } = command;
  const element = requireElement(id);
  if (!showsRow(element, command)) return { problem: "changed" };
  startAction();
  if (how === "keys") return isDisabled(element) ? { problem: "disabled" } : { facts: facts(element, true) };
  const found = aim(id, how === "click");
  if ("problem" in found) return found;
  if (how === "click") guard(element, command, "pointer");
  return { point: { x: found.x, y: found.y }, facts: facts(found.hit, false) };
}

/** Gives the element the keyboard, with its content selected or the caret at its end. */
export function focus(command: Targeted & Expectation & { caret: Caret }): boolean {
  const element = requireElement(command.id) as HTMLInputElement;
  if (!isWithin(focusedElement(), element)) {
    entered.add(element);
    element.focus();
  }
  if (!isWithin(focusedElement(), element)) return false;
  guard(element, command, "keys");
  const selection = element.ownerDocument.getSelection();
  if (command.caret === "keep" || codeEditorOf(element)) return true;
  if (element.isContentEditable) {
    let last: Element = element;
    while (
      command.caret === "end" &&
      last.lastElementChild &&
      last.lastElementChild === last.lastChild &&
      last.lastElementChild.localName !== "br"
    )
      last = last.lastElementChild;
    selection?.selectAllChildren(last);
    if (command.caret === "end") selection?.collapseToEnd();
  } else if (command.caret === "all") element.select?.();
  else if (element.selectionStart !== null) element.setSelectionRange?.(element.value.length, element.value.length);
  else {
    // Email and number fields have no selection API; setting the value moves the caret to its end.
    const { value } = element;
    element.value = "";
    element.value = value;
  }
  return true;
}

let left: HTMLElement | undefined;

/** Makes the page take in what was typed, as leaving the field does. */
export function commit({ how = "always" }: { how?: Commit }): void {
  const field = focusedElement() as HTMLElement | null;
  if (how === "return") {
    if (field === field?.ownerDocument.body) left?.focus({ preventScroll: true });
    left = undefined;
    return;
  }
  if (!field || (field === field.ownerDocument.body && !field.isContentEditable)) return;
  // A field that the page opened for one entry is cancelled by leaving it.
  if (how === "ifEntered" && !entered.has(field)) return;
  field.blur();
  left = undefined;
  if (how === "dismiss") pressBeside(field);
  // Some fields count as left only if the focus is still away a moment later.
  else if (how !== "leave" && entered.has(field)) left = field;
  else if (how !== "leave") field.focus({ preventScroll: true });
}

/** Calendars close for a press outside them. This one stays within any dialog, which might close too. */
function pressBeside(field: Element): void {
  const beside = field.closest("form,fieldset,dialog,[role=dialog]") ?? field.parentElement?.parentElement;
  if (!beside || beside.closest("label")) return;
  for (const type of ["mousedown", "mouseup"])
    beside.dispatchEvent(new MouseEvent(type, { bubbles: true, composed: true }));
}

/** The element with the keyboard focus, which the next snapshot then includes. */
export function focused(): number | null {
  const element = focusedElement();
  if (!element || (element === element.ownerDocument.body && !(element as HTMLElement).isContentEditable)) return null;
  pin(element);
  return remember(element);
}

export function content({ id }: Targeted): string {
  return fieldContent({ id }).text;
}

/** The default first. */
export function submitButtons({ id }: Targeted): number[] {
  const form = formOf(requireElement(id));
  return form ? submittersOf(form).map(remember) : [];
}

function announce(element: Element): void {
  const { Event: FrameEvent } = element.ownerDocument.defaultView ?? window;
  element.dispatchEvent(new FrameEvent("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new FrameEvent("change", { bubbles: true }));
}

/** For dates, times, colours and ranges. Returns false, with the old value kept, if the field will not take it. */
export function setValue({ id, value }: Targeted & { value: string }): boolean {
  const input = requireElement(id) as HTMLInputElement;
  const before = input.value;
  input.focus();
  input.value = value;
  const taken = input.type === "range" ? Number(input.value) === Number(value) : input.value !== "" || value === "";
  if (!taken || (input.type === "color" && input.value !== value.toLowerCase())) {
    input.value = before;
    return false;
  }
  announce(input);
  return true;
}

export function options({ id }: Targeted): SelectOption[] {
  const { options: all } = requireElement(id) as HTMLSelectElement;
  const namesakes = new Map<string, HTMLOptionElement[]>();
  for (const option of all) namesakes.set(option.label, [...(namesakes.get(option.label) ?? []), option]);
  // Options that share a label and mean different things are told apart by their group, or else by their value.
  const labelOf = (option: HTMLOptionElement): string => {
    const others =
      namesakes.get(option.label)?.filter(({ value, disabled }) => value !== option.value && !disabled) ?? [];
    if (others.length === 0 || !option.label.trim()) return option.label;
    const group = option.closest("optgroup");
    const isAlone = group?.label && !others.some((other) => group.contains(other));
    return `${option.label} (${isAlone ? group.label : option.value})`;
  };
  return [...all].map((option) => ({
    label: tidy(labelOf(option), 200),
    value: tidy(option.value, 200),
    disabled: option.matches(":disabled") || Boolean(option.hidden),
    selected: option.selected,
  }));
}

export function select({ id, indexes }: Targeted & { indexes: number[] }): void {
  const element = requireElement(id) as HTMLSelectElement;
  element.focus();
  for (const option of element.options) option.selected = indexes.includes(option.index);
  announce(element);
}
