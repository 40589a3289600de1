// Finds what lies over the page: dialogs, consent bars, overlays and backdrops.

import { Flag, Kind } from "../../shared/bindings";
import { type Area, intersect } from "../dom/area";
import { elementAt, isWithin } from "../dom/elements";
import type { Layout } from "../layout/layout";
import { addFlag, findDescendant, hasFlag, type PageNode, someDescendant } from "../semantics/nodes";

export interface Layer {
  layout: Layout;
  node: PageNode;
}

const MAX_LAYERS = 40;
const MIN_SHARE = 0.03;

function size({ left, right, top, bottom }: Area): number {
  return Math.max(0, right - left) * Math.max(0, bottom - top);
}

function shareOfScreen({ box, forFixed }: Layout): number {
  return size(intersect(box, forFixed.reach)) / (size(forFixed.reach) || 1);
}

export function floats(layout: Layout): boolean {
  if (layout.unseen || (layout.position !== "fixed" && layout.position !== "absolute")) return false;
  if (layout.position === "fixed") return shareOfScreen(layout) >= MIN_SHARE;
  return shareOfScreen(layout) >= 0.9 && Number(layout.style.zIndex) > 0;
}

/** `content` holds on-screen elements with text or controls: the things that a layer could hide. */
export function markOverlays(layers: Layer[], content: Layout[]): void {
  const covers: Layer[] = [];
  const isDialog = (node: PageNode): boolean => hasFlag(node, Flag.Cover);
  const hasContent = ({ node }: Layer): boolean =>
    node.k === Kind.Frame ||
    someDescendant(node.children, ({ k }) => k === Kind.Text || k === Kind.Control || k === Kind.Frame);
  // Layers arrive innermost first.
  for (const layer of layers.slice(-MAX_LAYERS).reverse()) {
    const { layout, node } = layer;
    if (covers.some((outer) => isWithin(layout.element, outer.layout.element))) continue;
    if (isDialog(node) || someDescendant(node.children, isDialog) || isCover(layer, content)) covers.push(layer);
  }
  const backdrop = covers.find(({ layout }) => shareOfScreen(layout) >= 0.9 && layout.style.pointerEvents !== "none");
  const panels = covers.filter(hasContent);
  for (const { node } of panels.length > 0 || !backdrop ? panels : [backdrop]) {
    const target = findDescendant([node], isDialog) ?? node;
    addFlag(target, backdrop ? Flag.Cover | Flag.Modal : Flag.Cover);
    if (target.k === Kind.Block) Object.assign(target, { k: Kind.Region, r: "overlay" });
  }
}

function isCover({ layout, node }: Layer, content: Layout[]): boolean {
  const { box, element, forFixed } = layout;
  const screen = forFixed.reach;
  const isFurniture = ({ r }: PageNode): boolean => r === "navigation" || r === "banner" || r === "main";
  const isBar = box.bottom - box.top < screen.bottom * 0.4;
  if (isBar && someDescendant([node], isFurniture)) return false;
  // A fixed header hides whatever scrolls beneath it, but only a notice hides the top of the page.
  if (isBar && box.top <= 1 && (element.ownerDocument.defaultView?.scrollY ?? 0) > 0) return false;
  const asks = someDescendant([node], ({ k, r }) => k === Kind.Frame || r === "button" || r === "clickable");
  if (isBar && asks && box.top > screen.bottom / 2 && box.right - box.left > screen.right / 4) return true;
  return content.some((other) => {
    if (other.element.ownerDocument !== element.ownerDocument) return false;
    const shared = intersect(intersect(other.box, box), screen);
    if (shared.right - shared.left < 8 || shared.bottom - shared.top < 8) return false;
    if (isWithin(other.element, element) || isWithin(element, other.element)) return false;
    const hit = elementAt(element.ownerDocument, (shared.left + shared.right) / 2, (shared.top + shared.bottom) / 2);
    return isWithin(hit, element);
  });
}
