import assert from "node:assert/strict";
import { test } from "node:test";
import { isSecretField } from "../src/isolated/controls/secret-fields";

function input(given: Partial<HTMLInputElement> = {}): HTMLInputElement {
  const initial = { localName: "input", type: "text", name: "", id: "", value: "" };
  return { ...initial, getAttribute: () => given.autocomplete ?? null, ...given } as HTMLInputElement;
}

test("a password field stays secret after the page shows it", () => {
  const field = input({ type: "password" });
  assert.ok(isSecretField(field, ""));
  field.type = "text";
  assert.ok(isSecretField(field, ""));
});

test("a field is secret by its autocomplete, name, id or label", () => {
  for (const given of [{ autocomplete: "one-time-code" }, { name: "cardNumber" }, { id: "user_pwd" }] as const)
    assert.ok(isSecretField(input(given), ""), JSON.stringify(given));
  assert.ok(isSecretField(input(), "Verification code"));
});

test("words that only resemble a secret's name make none", () => {
  for (const label of ["PIN code", "Password hint", "Shipping", "Passport", "Discount code"])
    assert.ok(!isSecretField(input(), label), label);
  assert.ok(!isSecretField(input({ type: "checkbox" }), "Show password"));
});

test("a number is a card's only if its check digit holds", () => {
  assert.ok(isSecretField(input({ value: "4242 4242 4242 4242" }), "Note"));
  assert.ok(!isSecretField(input({ value: "4242 4242 4242 4243" }), "Note"));
});
