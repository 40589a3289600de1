// What the gate needs to know about an element: its form, and the words around it.

import type { ElementFacts, FormFacts } from "../../shared/bindings";
import { steadyName } from "../controls/naming";
import { isSecretField } from "../controls/secret-fields";
import { closestRendered, remember, styleOf } from "../dom/elements";
import { passwordFields } from "../dom/hook-client";
import { tidy } from "../dom/text";
import { attribute } from "../semantics/names";
import { isControl } from "../semantics/roles";
import { Walk } from "../snapshot/walk";

const MAX_FIELDS = 500;
const METHOD_ATTRIBUTES = ["data-method", "data-turbo-method"];
const HTMX_METHODS = ["post", "put", "patch", "delete"];
const HEADINGS = "h1,h2,h3,h4,h5,h6,legend,[role=heading]";

type Field = HTMLInputElement;

/** A form's fields shadow its properties, and "action", "method" and "elements" are common names for them. */
function fieldsOf(form: HTMLFormElement): Field[] {
  const elements = Reflect.get(Object.getPrototypeOf(form), "elements", form) as HTMLFormControlsCollection;
  return [...elements, ...form.querySelectorAll("input[type=image]")] as Field[];
}

function isSubmitter(element: Element): boolean {
  return /^(button|input)$/.test(element.localName) && /^(submit|image)$/.test((element as Field).type);
}

export function formOf(element: Element): HTMLFormElement | null {
  const enclosing = closestRendered(element, ({ localName }) => localName === "form");
  return (element as Field).form ?? (enclosing as HTMLFormElement | null);
}

export function submittersOf(form: HTMLFormElement): Element[] {
  return fieldsOf(form).filter(isSubmitter);
}

/** The button that Enter in one of the form's fields presses. */
function defaultButton(form: HTMLFormElement): Element | undefined {
  return submittersOf(form)[0];
}

export function labelOf(element: Element): string {
  const name = steadyName(element);
  return tidy(name || (isSubmitter(element) ? element.textContent : attribute(element, "placeholder")), 300);
}

function chosenIn({ selectedOptions }: HTMLSelectElement): string {
  return tidy([...selectedOptions].map(({ label }) => label).join(", "), 500);
}

function describeForm(form: HTMLFormElement, submitter: Element | undefined): FormFacts {
  const written = (name: string): string => submitter?.getAttribute(`form${name}`) || form.getAttribute(name) || "";
  const method = written("method").toLowerCase();
  const fields = fieldsOf(form).filter(
    (field) => field === submitter || !/^(submit|image|button|reset|fieldset)$/.test(field.type),
  );
  const button = defaultButton(form);
  return {
    method: method === "post" || method === "dialog" ? method : "get",
    action: URL.parse(written("action"), form.baseURI)?.href ?? "",
    submitLabel: button ? labelOf(button) : "",
    fields: fields.slice(0, MAX_FIELDS).map((field) => {
      const label = labelOf(field);
      const secret = isSecretField(field, label);
      const isCommand = field === submitter || field.type === "hidden" || field.localName === "select";
      return {
        type: passwordFields.has(field) ? "password" : field.localName === "input" ? field.type : field.localName,
        name: tidy(field.name || field.id, 200),
        autocomplete: attribute(field, "autocomplete"),
        label,
        filled: Boolean(field.value) && !/^(checkbox|radio)$/.test(field.type),
        checked: Boolean(field.checked),
        value: isCommand && !secret ? tidy(field.value, 500) : "",
        chosen: field.localName === "select" && field.value ? chosenIn(field as Element as HTMLSelectElement) : "",
      };
    }),
  };
}

function firstInvalid(form: HTMLFormElement): string {
  const field = fieldsOf(form).find(({ willValidate, validity }) => willValidate && !validity.valid);
  // A message can quote the value.
  const why = field && !isSecretField(field, labelOf(field)) ? field.validationMessage : "";
  return field ? tidy(`${labelOf(field) || field.name}: ${why}`, 300) : "";
}

function headingBefore(element: Element, dialog: Element | null, selector = HEADINGS): string {
  const root = dialog ?? (element.getRootNode() as Document | ShadowRoot);
  const precedes = (heading: Element): boolean =>
    (heading.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0 &&
    (heading.localName !== "legend" || Boolean(heading.parentElement?.contains(element)) || dialog !== null) &&
    heading.checkVisibility();
  const heading = [...root.querySelectorAll(selector)].findLast(precedes);
  const host = (root as ShadowRoot).host;
  return heading ? tidy(Walk.visibleText(heading), 300) : host ? headingBefore(host, null, selector) : "";
}

function isPanel(element: Element): boolean {
  if (element.matches("dialog,[role=dialog],[role=alertdialog],[aria-modal=true],[popover]")) return true;
  return styleOf(element).position === "fixed" && (element.textContent?.length ?? 0) < 3000;
}

/** `start` is what the pointer hits, or what has the focus. */
export function facts(start: Element, byKey: boolean): ElementFacts {
  const isOperable = (element: Element): boolean =>
    isControl(element) || Boolean((element as HTMLLabelElement).control);
  const operated = closestRendered(start, isOperable) ?? start;
  const element = (operated as HTMLLabelElement).control ?? operated;
  const form = formOf(element);
  const entersForm = byKey && element.localName === "input" && !/^(button|reset|file)$/.test((element as Field).type);
  const submitter = isSubmitter(element) ? element : form && entersForm ? defaultButton(form) : undefined;
  const dialog = closestRendered(element, isPanel);
  const scripted = HTMX_METHODS.find(
    (name) => element.hasAttribute(`hx-${name}`) || element.hasAttribute(`data-hx-${name}`),
  );
  return {
    control: remember(element),
    text:
      element.childElementCount < 200 && !/^(textarea|select|body)$/.test(element.localName)
        ? tidy(Walk.visibleText(element), 300)
        : "",
    href:
      element.localName === "a" || element.localName === "area"
        ? tidy(String((element as HTMLAnchorElement).href))
        : "",
    method: scripted ?? METHOD_ATTRIBUTES.map((name) => attribute(element, name)).find(Boolean) ?? "",
    frameUrl: element.ownerDocument.URL,
    submits: Boolean((element as Field).form) && (submitter !== undefined || entersForm),
    opens: element.matches("[aria-expanded=false],[aria-haspopup]:not([aria-haspopup=false]),[popovertarget]"),
    form: form && describeForm(form, submitter),
    invalid:
      form && !form.hasAttribute("novalidate") && !submitter?.hasAttribute("formnovalidate") ? firstInvalid(form) : "",
    heading: headingBefore(element, dialog),
    title: headingBefore(element, dialog, "h1"),
    dialog: dialog ? tidy(Walk.visibleText(dialog), 2000) : "",
  };
}
