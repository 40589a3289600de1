// The chips that stand before a field for what it has taken in.

import { tidy } from "../dom/text";

const MAX_WRAPPERS = 2;
const REMOVER = "a,button,svg,[role=button],[class*=remove i],[class*=close i]";
const NO_CHIP = "label,legend,p,h1,h2,h3,h4,h5,h6,input:not([type=hidden]),select,textarea";

/** An icon font writes its cross as a word. */
function labelOf(chip: Element): string {
  const remover = [...chip.querySelectorAll(REMOVER)].at(-1)?.textContent ?? "";
  const text = chip.textContent.trim();
  return (remover.trim() && text.endsWith(remover.trim()) && text.slice(0, -remover.trim().length)) || text;
}

/** Each is a short text with something to remove it by, in one box with the field. */
export function chipsBefore(field: Element): string[] {
  let wrapper: Element | null = field;
  for (let level = 0; wrapper && level <= MAX_WRAPPERS; level++, wrapper = wrapper.parentElement) {
    const chips: string[] = [];
    for (let chip = wrapper.previousElementSibling; chip; chip = chip.previousElementSibling) {
      const text = tidy(labelOf(chip), 200).replace(/^[×✕]\s*|\s*[×✕]$/g, "");
      const isChip = chip.querySelector(REMOVER) && !chip.matches(NO_CHIP) && !chip.querySelector(NO_CHIP);
      if (!text || !chip.checkVisibility()) continue;
      // Chips stand right before their field, and a link alone is none.
      if (!isChip || text === tidy(chip.querySelector(REMOVER)?.textContent, 200)) return chips;
      chips.unshift(text);
    }
    if (chips.length > 0 || wrapper.previousElementSibling?.matches("label")) return chips;
  }
  return [];
}
