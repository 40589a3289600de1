// A control's state: disabled, checked, expanded and the like.

import { Flag } from "../../shared/bindings";
import { styleOf } from "../dom/elements";

const CHECKABLE = /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/;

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
