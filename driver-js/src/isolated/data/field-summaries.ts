// The `fields` command: what a page asks for, by which a sign-in form or a human check is recognised,
// and whom a message goes to.

import type { FieldFacts } from "../../shared/bindings";
import { roots } from "../dom/changes";
import { passwordFields } from "../dom/hook-client";
import { tidy } from "../dom/text";
import { layoutOf } from "../layout/visibility";
import { attribute } from "../semantics/names";

const MAX_FIELDS = 200;
const ADDRESS = /^[^{<[].{0,80}@[\w-]+\.\w/;

export function fields(): Partial<FieldFacts>[] {
  const all = roots.flatMap((root) => [...root.querySelectorAll<HTMLInputElement>("input, textarea")]);
  return all.slice(0, MAX_FIELDS).map((field) => {
    const { gone, unseen } = layoutOf(field);
    return {
      type: gone || unseen ? "hidden" : passwordFields.has(field) ? "password" : field.type,
      name: attribute(field, "name") || attribute(field, "id"),
      autocomplete: attribute(field, "autocomplete").toLowerCase(),
      // A chip shows a name, and the address is in the field that it stands for.
      value:
        (gone || unseen) && !passwordFields.has(field) && ADDRESS.test(field.value.slice(0, 2000))
          ? tidy(field.value, 300)
          : "",
    };
  });
}
