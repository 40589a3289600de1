// The `scroll` command.

import type { Scroll, Scrolled } from "../../shared/bindings";
import { requireElement } from "../dom/elements";
import { mainScroller, scrollerFor, scrollPosition } from "../dom/scrollers";
import { startAction } from "./activity";

export interface ScrollCommand {
  how: Scroll;
  id: number | null;
  amount: number | null;
}

export function scroll({ how, id, amount }: ScrollCommand): Scrolled {
  const target = id === null ? undefined : requireElement(id);
  const scroller = target ? scrollerFor(target) : mainScroller();
  if (!scroller) return { ...scrollPosition(null), moved: 0 };
  startAction();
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
