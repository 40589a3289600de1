// Scrolls through a grid or a list that draws only the rows near its screen, and puts it back.

import type { Drawing, Sweep, SweepFrame } from "../../shared/bindings";
import { frameCount, startAction } from "../acting/activity";
import { finiteAnimations, roots } from "../dom/changes";
import { closestRendered, findElements, idOf, renderedParent, requireElement, styleOf } from "../dom/elements";
import { isScroller } from "../dom/scrollers";
import { drawnHeight } from "../snapshot/containers";
import { cellPlacer, rowPlacer } from "./placements";

/** Each screen costs some frames, so a long grid is made this large meanwhile. */
const LARGE = { height: 4000, width: 8000 };
const MANY_SCREENS = 25;
const MIN_GAP_PX = 150;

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
  const rowHeight = Math.min(...samples.map((row) => row.getBoundingClientRect().height));
  const gap = Math.max(MIN_GAP_PX, 3 * rowHeight);
  const isHollow = (part: Element | null): boolean =>
    !!part && part.scrollHeight > down.clientHeight && drawnHeight(part, 0) < part.scrollHeight - gap;
  const isOwn = box && (whole.contains(box) || box.scrollHeight < whole.scrollHeight + 1000);
  const mayHaveMore = hasMore || (box && hasRoomBelow(box, samples.at(-1) ?? whole, rowHeight));
  const lacksRows = (mayHaveMore && isOwn) || isHollow(whole) || isHollow(renderedParent(whole)) || isHollow(box);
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

/** Whether a few rows may be missing after the last one, in a box whose rows are placed by coordinates. */
function hasRoomBelow(box: Element, last: Element, rowHeight: number): boolean {
  const end = last.getBoundingClientRect().bottom - box.getBoundingClientRect().top + box.scrollTop;
  const isPlaced = (part: Element): boolean =>
    styleOf(part).position === "absolute" || styleOf(part).transform !== "none";
  const placed = closestRendered(last, (part) => part === box || isPlaced(part));
  return placed !== box && (box.scrollTop > 0 || box.scrollHeight - end > rowHeight / 2);
}

function lacksColumns(row: Element, width: number): boolean {
  const all = [...row.querySelectorAll("td,th,[role$=cell],[role$=header]")];
  const widthOf = (cell: Element): number => cell.getBoundingClientRect().width;
  const widest = Math.max(...all.filter((cell) => cell.hasChildNodes()).map(widthOf));
  // An empty cell may hold the place of all those that are not drawn.
  const cells = all.filter((cell) => cell.hasChildNodes() || cell.ariaColIndex || widthOf(cell) <= widest * 2);
  const drawn = cells.reduce((sum, cell) => sum + widthOf(cell), 0);
  const declared = Number(row.closest("[aria-colcount]")?.getAttribute("aria-colcount") ?? Number.POSITIVE_INFINITY);
  // A table's own row is as wide as its cells, whatever else its scroller holds.
  const isWhole = styleOf(row).display === "table-row" && cells.length === all.length && drawn > width * 0.9 - 40;
  return cells.length > 0 && cells.length < declared && drawn < width - 40 && !isWhole;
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

/** For a grid that draws no more for being larger. Whether it had been made so. */
export function shrinkSweep(): boolean {
  const steps = current?.shrink.splice(0) ?? [];
  for (const step of steps) step();
  return steps.length > 0;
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
  const [placeRow, placeCell] = [rowPlacer(down), across && cellPlacer(across)];
  return {
    top: down.scrollTop,
    below: down.scrollHeight - down.clientHeight - down.scrollTop,
    height: down.clientHeight,
    left: Math.abs(across?.scrollLeft ?? 0),
    right: across ? across.scrollWidth - across.clientWidth - Math.abs(across.scrollLeft) : 0,
    width: across?.clientWidth ?? 0,
    rows: findElements(rows).map((row) => (row ? placeRow(row) : null)),
    cells: findElements(cells).map((cell) => (cell && placeCell ? placeCell(cell) : null)),
  };
}

export function endSweep(): void {
  if (current) startAction();
  for (const step of [...(current?.shrink ?? []), ...(current?.undo ?? [])]) step();
  observer.disconnect();
  current = undefined;
}
