// Where elements are, and how they are styled.

import type { Rect, Styles } from "../../shared/bindings";
import { findElement, hitAt, isWithin, requireElement, styleOf } from "../dom/elements";
import { area } from "./measure";

function boxOf(id: number): Rect {
  const { element = { x: 0, y: 0, width: 0, height: 0 } } = area({ id });
  return { ...element, x: element.x - scrollX, y: element.y - scrollY };
}

export function styles({ id, properties }: { id: number; properties: string[] }): Styles {
  const style = styleOf(requireElement(id));
  const computed = (name: string) => (CSS.supports(name, "inherit") ? style.getPropertyValue(name) : null);
  return { rect: boxOf(id), values: properties.map((name) => [name, computed(name)]) };
}

/** What is off screen cannot be tested, and counts as uncovered. */
export function uncoveredBoxes({ ids }: { ids: number[] }): (Rect | null)[] {
  return ids.map((id) => {
    const element = findElement(id);
    if (!element?.isConnected) return null;
    const box = boxOf(id);
    const shows = (across: number, down: number) => {
      const hit = hitAt(box.x + box.width * across, box.y + box.height * down)?.hit;
      if (!hit) return true;
      // A drawn checkbox is its label, and a link that wraps has its parent in the middle of its box.
      const label = hit.closest("label");
      return isWithin(hit, element) || label?.control === element || hit === element.parentElement;
    };
    return shows(0.5, 0.5) || shows(0.1, 0.25) || shows(0.9, 0.75) ? box : null;
  });
}
