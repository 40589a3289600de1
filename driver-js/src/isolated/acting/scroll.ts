// The `scroll` command.

import type { Scroll, Scrolled } from "../../shared/bindings";
import { requireElement } from "../dom/elements";
import { mainScroller, scrollerFor, scrollPosition, sidewaysPosition } from "../dom/scrollers";
import { startAction } from "./activity";

export interface ScrollCommand {
  how: Scroll;
  id: number | null;
  amount: number | null;
}

export function scroll({ how, id, amount }: ScrollCommand): Scrolled {
  const target = id === null ? undefined : requireElement(id);
  const axis = how === "left" || how === "right" ? "x" : "y";
  const scroller = target ? scrollerFor(target, axis) : mainScroller(axis);
  if (!scroller) return { ...scrollPosition(null), moved: 0 };
  // A scroll by nothing only asks where the box is.
  if (amount !== 0) startAction();
  if (how === "left" || how === "right") {
    const from = scroller.scrollLeft;
    const distance = Math.abs(amount ?? scroller.clientWidth * 0.9);
    scroller.scrollBy({ left: how === "left" ? -distance : distance, behavior: "instant" });
    return { ...sidewaysPosition(scroller), moved: Math.round(scroller.scrollLeft - from) };
  }
  const before = scroller.scrollTop;
  const distances = {
    by: amount ?? scroller.clientHeight * 0.9,
    screen: scroller.clientHeight * 0.9 * (amount ?? 1),
    top: -scroller.scrollHeight,
    end: scroller.scrollHeight,
  };
  if (how !== "reveal") scroller.scrollBy({ top: distances[how], behavior: "instant" });
  else {
    const fits =
      (target?.getBoundingClientRect().height ?? 0) < innerHeight / 2 && !/^h\d$/.test(target?.localName ?? "");
    target?.scrollIntoView({ block: fits ? "center" : "start", inline: "nearest", behavior: "instant" });
  }
  return { ...scrollPosition(scroller), moved: Math.round(scroller.scrollTop - before) };
}
