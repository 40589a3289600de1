// What a browser draws outside its page, and so is in no frame: a dialog, and the list of a select.
import { button, element } from "../dom";
import type { Dialog, Input, Option } from "./protocol";

export function dialogBox({ kind, message, text }: Dialog, send?: (input: Input) => void): HTMLElement {
  const words = kind === "beforeunload" ? "Leave this page? What was entered may be lost." : message;
  const box = element("div", "card", element("div", "topic", "The page asks"), element("p", "", words));
  if (!send) return box;
  const field = Object.assign(element("input", "field"), { value: text, ariaLabel: "Your answer" });
  const answer = (accept: boolean) => () => send({ kind: "dialog", accept, text: field.value });
  const cancel = kind === "alert" ? [] : [button("Cancel", "", answer(false))];
  if (kind === "prompt") box.append(field);
  box.append(element("div", "choices", ...cancel, button("OK", "agree", answer(true))));
  return box;
}

export function optionList(options: Option[], send: (input: Input) => void): HTMLElement {
  const list = element("div", "card options");
  const choice = ({ label, disabled, selected }: Option, index: number): HTMLElement => {
    const choose = (): void => {
      send({ kind: "choose", index });
      list.remove();
    };
    return Object.assign(button(label, selected ? "agree" : "", choose), { disabled });
  };
  list.append(...options.map(choice));
  return list;
}
