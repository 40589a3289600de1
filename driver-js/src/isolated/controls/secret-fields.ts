// Which fields hold a password, a card number or a one-time code.
import { passwordFields } from "../dom/hook-client";

const SECRET_AUTOCOMPLETE = /password|cc-number|cc-csc|one-time-code/;
const SECRET_WORDS =
  /\b(pass ?(word|wort|code|phrase)|passwd|pwd|pin|cv[vc]2?|csc|t?otp|[2m]fa|(card|cc) ?(number|num|no)|credit card|(security|verification|one time|auth\w*) code)\b/i;

/** Fields that a one-time code was typed into, whatever they are called. */
export const codeFields = new WeakSet<Element>();

export function isSecretField(element: Element, name: string): boolean {
  if (element.localName !== "input") return false;
  const input = element as HTMLInputElement;
  if (input.type === "password") passwordFields.add(input);
  if (passwordFields.has(input) || codeFields.has(input)) return true;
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
