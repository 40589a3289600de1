// What an element without words shows.

import { ariaName } from "../controls/naming";
import { tidy } from "../dom/text";
import { opacityOf } from "../layout/colour";
import type { Layout } from "../layout/layout";
import { attribute, iconHint } from "../semantics/names";
import type { PageNode } from "../semantics/nodes";

const BAR_CLASS = /progress|meter|(^|[\s_-])(bar|fill)($|[\s_-])/i;

/** Where an element lies, as far as pictures care. */
export interface Setting {
  /** In a cell or a control, an icon without a name still carries meaning. */
  wantsIcons: boolean;
  inCell: boolean;
}

/** `outer` is the setting around the element, and `wantsIcons` holds within it. */
export function pictureOf(
  layout: Layout,
  isImage: boolean,
  wantsIcons: boolean,
  outer: Setting,
): Pick<PageNode, "r" | "n" | "x"> | undefined {
  const { element, tag } = layout;
  const isMedia = /^(video|audio|canvas|object|embed)$/.test(tag);
  if (layout.unseen || !(isImage || isMedia || wantsIcons || tag === "svg")) return undefined;
  // An empty cell is empty, unless its table is a bar in another's cell.
  if ((tag === "td" || tag === "th") && !(outer.inCell && isPainted(layout))) return undefined;
  const { box } = layout;
  if (!isImage && !wantsIcons && box.right - box.left < 2) return undefined;
  if (tag === "img" && box.right - box.left <= 1 && (element as HTMLImageElement).naturalWidth > 0) return undefined;
  const title = tag === "svg" ? tidy(element.querySelector(":scope > title")?.textContent, 200) : "";
  const name = ariaName(element).text || attribute(element, "alt") || title || attribute(element, "title");
  const share = !name && outer.inCell ? shareOfBar(layout) : "";
  if (share) return { r: "progressbar", n: share, x: undefined };
  const hint = name || !wantsIcons ? "" : iconHint(element);
  return name || hint || isMedia ? { r: isMedia ? tag : "img", n: name, x: hint ? { hint } : undefined } : undefined;
}

function isPainted({ style }: Layout): boolean {
  return opacityOf(style.backgroundColor) > 0 || style.backgroundImage !== "none";
}

/** A bar that is filled by the width of its first part. */
function shareOfBar(layout: Layout): string {
  const { element } = layout;
  const width = (element as HTMLElement).style?.width ?? "";
  if (!/^[\d.]+%$/.test(width) || element.previousElementSibling) return "";
  const isBar = [element, element.parentElement].some((part) => BAR_CLASS.test(part?.getAttribute("class") ?? ""));
  return isBar && isPainted(layout) ? width : "";
}

/** The address of the PDF that a frame, an `embed` or an `object` shows. */
export function pdfIn(element: Element, inner: Document | null): string | undefined {
  if (inner?.contentType === "application/pdf") return inner.URL;
  if (inner && inner.URL !== "about:blank") return undefined;
  const { src, data, type } = element as HTMLEmbedElement & HTMLObjectElement;
  const address = src || data || "";
  const isPdf = type === "application/pdf" || /^[^?#]*\.pdf($|[?#])/i.test(address);
  return isPdf && /^(https?|blob):/.test(address) ? address : undefined;
}
