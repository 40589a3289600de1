// The `fields` command: what a page asks for, by which a sign-in form or a human check is recognised.

import type { FieldFacts } from "../../shared/bindings";
import { roots } from "../dom/changes";
import { passwordFields } from "../dom/hook-client";
import { layoutOf } from "../layout/visibility";
import { attribute } from "../semantics/names";

const MAX_FIELDS = 200;

export function fields(): Partial<FieldFacts>[] {
  const all = roots.flatMap((root) => [...root.querySelectorAll<HTMLInputElement>("input, textarea")]);
  return all.slice(0, MAX_FIELDS).map((field) => {
    const { gone, unseen } = layoutOf(field);
    return {
      type: gone || unseen ? "hidden" : passwordFields.has(field) ? "password" : field.type,
      name: attribute(field, "name") || attribute(field, "id"),
      autocomplete: attribute(field, "autocomplete").toLowerCase(),
    };
  });
}
