// Makes elements. Every word goes in as a text node.
import type { Rect } from "./api";

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

export function button(label: string, className: string, act: () => unknown): HTMLButtonElement {
  const made = element("button", className, label);
  made.addEventListener("click", () => void act());
  return made;
}

/** Keeps what has not changed, with its focus and its ticks. */
export function reconcile<Item>(holder: HTMLElement, items: Item[], draw: (item: Item) => HTMLElement): void {
  const wanted = new Map(items.map((item) => [JSON.stringify(item), item]));
  const shown = new Map([...holder.children].map((child) => [(child as HTMLElement).dataset.key ?? "", child]));
  const gone = [...shown].filter(([key]) => !wanted.has(key));
  for (const [, child] of gone) child.remove();
  [...wanted].forEach(([key, item], index) => {
    if (shown.has(key)) return;
    const made = draw(item);
    made.dataset.key = key;
    holder.insertBefore(made, holder.children[index] ?? null);
  });
}

/** Leaves a live region silent while its words stay the same. */
export function say(holder: HTMLElement, words: string): void {
  if (holder.textContent !== words) holder.textContent = words;
}

/** Lays a mark over a picture of a viewport. */
export function placeMark(mark: HTMLElement, box: Rect | null, width: number, height: number): void {
  mark.hidden = !box;
  if (!box) return;
  const share = (pixels: number, whole: number): string => `${(100 * pixels) / whole}%`;
  const [left, top] = [share(box.x, width), share(box.y, height)];
  Object.assign(mark.style, { left, top, width: share(box.width, width), height: share(box.height, height) });
}
