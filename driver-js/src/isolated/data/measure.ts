// The areas that a picture can be taken of.
import type { Areas } from "../../shared/bindings";
import { frameOrigin, requireElement } from "../dom/elements";

/** In CSS pixels from the top left of the page: what is on screen, the whole page, and one element. */
export function area({ id }: { id?: number | null }): Areas {
  const root = document.scrollingElement ?? document.documentElement;
  const screen = { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight };
  const [width, height] = [Math.max(root.scrollWidth, innerWidth), Math.max(root.scrollHeight, innerHeight)];
  const page = { x: 0, y: 0, width, height };
  if (!id) return { screen, page };
  const target = requireElement(id);
  const box = target.getBoundingClientRect();
  const element = { x: box.x + scrollX, y: box.y + scrollY, width: box.width, height: box.height };
  let frame = target.ownerDocument.defaultView?.frameElement;
  for (; frame; frame = frame.ownerDocument.defaultView?.frameElement) {
    const { x, y } = frameOrigin(frame);
    element.x += x;
    element.y += y;
  }
  return { screen, page, element };
}
