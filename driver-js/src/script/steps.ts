// Steps: calls of Porthole's tools, and the dialogs that they open.

import { ask, askPage, Refusal } from "./host";
import { offered } from "./members";
import { forgetLook, look, type PageElement } from "./tree";

export interface Outcome {
  header: Record<string, unknown>;
  text: string;
  note: string;
  dialog: { type: string; message: string; defaultValue: string } | null;
}

export type DialogHandler = (dialog: object) => unknown;

/** A snapshot keeps nothing of what is in one of these. */
const WHOLE_CONTROL = /^(button|link|option|tab|checkbox|radio|switch|menuitem\w*)$/;

/** Each with whether it serves only once. */
export const dialogHandlers = new Map<DialogHandler, boolean>();
export const steps = { taken: 0 };

export function step(name: string, given: object = {}): Outcome {
  steps.taken++;
  forgetLook();
  const outcome = ask<Outcome>({ tool: { name, arguments: given } });
  if (outcome.dialog) tellOfDialog(outcome.dialog);
  return outcome;
}

function tellOfDialog({ type, message, defaultValue }: NonNullable<Outcome["dialog"]>): void {
  const dialog = {
    type: () => type,
    message: () => message,
    defaultValue: () => defaultValue,
    accept: async (text?: string) => void step("handle_dialog", { action: "accept", prompt_text: text }),
    dismiss: async () => void step("handle_dialog", { action: "dismiss" }),
  };
  // Only the latest, since a loop often adds one in each round.
  const [handler, isOnce] = [...dialogHandlers].at(-1) ?? [];
  if (handler && isOnce) dialogHandlers.delete(handler);
  handler?.(offered(dialog, "dialog"));
}

/** The same element, once the pointer is over what holds it. */
function revealed(element: PageElement): PageElement {
  const holder = element.closest(({ awaitsHover, takesRoom }) => !awaitsHover && takesRoom);
  if (holder?.id) step("hover", { location: refOf(holder) });
  return look().byId.get(element.id) ?? element;
}

export function refOf(given: PageElement): string {
  const element = given.awaitsHover ? revealed(given) : given;
  const ref = ({ nodeId, id }: PageElement) => askPage<string>({ ref_of: { id: nodeId ?? id } });
  const control = element.nodeId === undefined ? element.closest(({ isControl }) => isControl) : undefined;
  if (control && WHOLE_CONTROL.test(control.shownRole)) return ref(control);
  try {
    return ref(element);
  } catch (error) {
    if (control && error instanceof Refusal && error.reason === "gone") return ref(control);
    throw error;
  }
}

/** A result as one object: its header's keys, and its JSON's keys or else its `text`. */
export function asObject({ header, text, note }: Outcome): Record<string, unknown> {
  let body: Record<string, unknown> = { text };
  try {
    const parsed = /^[[{]/.test(text) ? JSON.parse(text) : body;
    body = Array.isArray(parsed) ? { items: parsed } : parsed;
  } catch {
    // A page's text may begin with a bracket.
  }
  const { columns, rows } = body;
  if (Array.isArray(columns) && Array.isArray(rows)) {
    const keys = columns.map((name, at) =>
      name && columns.indexOf(name) === at ? name : `${name || "column"} ${at + 1}`,
    );
    body.rows = rows.map((row) => Object.fromEntries(keys.map((key, at) => [key, row[at] ?? ""])));
  }
  return { ...header, ...body, ...(note ? { note } : {}) };
}
