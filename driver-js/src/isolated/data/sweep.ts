// Scrolls through a grid or a list that draws only the rows near its screen, and puts it back.

import type { Drawing, Sweep, SweepFrame } from "../../shared/bindings";
import { frameCount, startAction } from "../acting/activity";
import { finiteAnimations, roots } from "../dom/changes";
import { closestRendered, findElement, idOf, renderedParent, requireElement, styleOf } from "../dom/elements";
import { isScroller } from "../dom/scrollers";
import { drawnHeight } from "../snapshot/containers";

/** Each screen costs some frames, so a long grid is made this large meanwhile. */
const LARGE = { height: 4000, width: 8000 };
const MANY_SCREENS = 25;
const MIN_GAP_PX = 150;
const INDEXES = ["aria-rowindex", "aria-posinset", "data-index", "data-item-index"];

let current: { down: Element; across: Element | null; undo: (() => void)[]; shrink: (() => void)[] } | undefined;

let changes = 0;
const observer = new MutationObserver((records) => {
  changes += records.length;
});

export interface StartSweep {
  holder: number;
  /** A few of its rows. */
  rows: number[];
  /** It says that it has more rows than it draws. */
  hasMore: boolean;
}

/** `null` if all of it is drawn, or scrolling would draw no more. */
export function startSweep({ holder, rows, hasMore }: StartSweep): Sweep | null {
  endSweep();
  const [whole, samples] = [requireElement(holder), rows.map(requireElement)];
  const nearest = (axis: "x" | "y"): Element | null =>
    samples.map((row) => closestRendered(row, (it) => isScroller(it, axis))).find(Boolean) ?? null;
  const box = nearest("y");
  const down = box ?? whole.ownerDocument.scrollingElement ?? whole;
  const gap = Math.max(MIN_GAP_PX, 3 * Math.min(...samples.map((row) => row.getBoundingClientRect().height)));
  const isHollow = (part: Element | null): boolean =>
    !!part && part.scrollHeight > down.clientHeight && drawnHeight(part, 0) < part.scrollHeight - gap;
  const isOwn = box && (whole.contains(box) || box.scrollHeight < whole.scrollHeight + 1000);
  const lacksRows = (hasMore && isOwn) || isHollow(whole) || isHollow(renderedParent(whole)) || isHollow(box);
  const wide = nearest("x");
  const across = wide && samples.some((row) => wide.contains(row) && lacksColumns(row, wide.scrollWidth)) ? wide : null;
  if (!lacksRows && !across) return null;

  const sweep = { scroller: box ? idOf(box) : null, screen: down.clientHeight, goesAcross: !!across };
  const chain = [...new Set([...ancestors(down), ...(across ? ancestors(across) : [])])];
  const undo = chain.map((part): (() => void) => {
    const { scrollTop: top, scrollLeft: left } = part;
    return () => part.scrollTo({ top, left, behavior: "instant" });
  });
  current = { down, across, undo, shrink: [] };
  const screens = (down.scrollHeight / down.clientHeight) * (across ? across.scrollWidth / across.clientWidth : 1);
  if (box && screens > MANY_SCREENS) current.shrink = enlarge(chain, box, across);
  return sweep;
}

function ancestors(element: Element | null): Element[] {
  return element ? [element, ...ancestors(renderedParent(element))] : [];
}

function lacksColumns(row: Element, width: number): boolean {
  const cells = [...row.querySelectorAll("td,th,[role$=cell],[role$=header]")];
  const drawn = cells.reduce((sum, cell) => sum + cell.getBoundingClientRect().width, 0);
  const declared = Number(row.closest("[aria-colcount]")?.getAttribute("aria-colcount") ?? Number.POSITIVE_INFINITY);
  return cells.length > 0 && cells.length < declared && drawn < width * 0.9 - 40;
}

/** An animation leaves the page's own styles and markup as they are. */
function enlarge(chain: Element[], down: Element, across: Element | null): (() => void)[] {
  const taller = Math.max(0, Math.min(down.scrollHeight, LARGE.height) - down.clientHeight);
  const wider = across ? Math.max(0, Math.min(across.scrollWidth, LARGE.width) - across.clientWidth) : 0;
  const sizes = chain.map((part) => ({
    minHeight: part.contains(down) ? `${part.clientHeight + taller}px` : undefined,
    minWidth: across && part.contains(across) ? `${part.clientWidth + wider}px` : undefined,
  }));
  return chain.slice(0, -1).map((part, index) => {
    const size = Object.fromEntries(Object.entries(sizes[index] ?? {}).filter(([, value]) => value));
    const animation = part.animate([size, size], { duration: 0, fill: "forwards" });
    return () => animation.cancel();
  });
}

export function sweepTo({ top, left }: { top: number; left: number }): void {
  startAction();
  current?.down.scrollTo({ top, behavior: "instant" });
  const isReversed = current?.across && styleOf(current.across).direction === "rtl";
  current?.across?.scrollTo({ left: isReversed ? -left : left, behavior: "instant" });
}

/** A grid that draws a fixed number of rows or columns must keep its size. Whether it was put back to that. */
export function shrinkUnlessFilled({ row, drawnTo }: { row: number; drawnTo: number }): boolean {
  if (!current?.shrink.length) return false;
  const { down, across } = current;
  const sample = findElement(row);
  const isFilledAcross = !across || !sample || !lacksColumns(sample, across.clientWidth);
  if (isFilledAcross && drawnTo > down.clientHeight * 0.8) return false;
  for (const step of current.shrink.splice(0)) step();
  return true;
}

export function sweepDrawing(): Drawing {
  const down = current?.down;
  const isInside = (element?: Element | null): boolean => !!element && !!closestRendered(element, (it) => it === down);
  for (const part of down ? [down, ...roots.filter((root) => isInside((root as ShadowRoot).host))] : []) {
    observer.observe(part, { subtree: true, childList: true, attributes: true, characterData: true });
  }
  const moving = finiteAnimations().filter(({ effect }) => isInside((effect as KeyframeEffect | null)?.target));
  changes += observer.takeRecords().length + moving.length;
  return { frames: frameCount(), elements: down?.getElementsByTagName("*").length ?? 0, changes };
}

/** Where rows and cells lie in all that can be scrolled through. */
export function sweepFrame({ rows, cells }: { rows: number[]; cells: number[] }): SweepFrame {
  if (!current) throw new Error("the page went to another document");
  const { down, across } = current;
  const isPage = down === down.ownerDocument.scrollingElement;
  const start = (isPage ? 0 : down.getBoundingClientRect().top) - down.scrollTop;
  const edge = across ? across.getBoundingClientRect().left - across.scrollLeft : 0;
  const isStuck = (element: Element): boolean => styleOf(element).position === "sticky";
  return {
    top: down.scrollTop,
    below: down.scrollHeight - down.clientHeight - down.scrollTop,
    left: Math.abs(across?.scrollLeft ?? 0),
    right: across ? across.scrollWidth - across.clientWidth - Math.abs(across.scrollLeft) : 0,
    width: across?.clientWidth ?? 0,
    rows: rows.map(findElement).map((row) => {
      if (!row) return null;
      const { top, bottom } = row.getBoundingClientRect();
      const index = Number.parseInt(INDEXES.map((name) => row.getAttribute(name)).find(Boolean) ?? "", 10);
      return { index: index >= 0 ? index : null, top: top - start, bottom: bottom - start, isStuck: isStuck(row) };
    }),
    cells: cells
      .map(findElement)
      .map((cell) => (cell && !isStuck(cell) ? cell.getBoundingClientRect().left - edge : null)),
  };
}

export function endSweep(): void {
  if (current) startAction();
  for (const step of [...(current?.shrink ?? []), ...(current?.undo ?? [])]) step();
  observer.disconnect();
  current = undefined;
}
