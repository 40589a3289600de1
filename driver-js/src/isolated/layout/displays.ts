// What follows from a value of `display`, worked out once for each value.
import { memoize } from "./memoize";

export interface Flow {
  isInline: boolean;
  /** Inline, and with no box of its own that parts its words from their neighbours. */
  runsOn: boolean;
  /** The children of other boxes, such as a grid's, are given another display than their own. */
  keepsChildrenAsTheyAre: boolean;
  isRowGroup: boolean;
}

export const flowOf = memoize<Flow>((display) => ({
  isInline: /^(inline|ruby|contents$)|math$/.test(display),
  runsOn: /^(inline$|contents$|ruby)/.test(display),
  keepsChildrenAsTheyAre: /^(block|inline|inline-block|list-item|flow-root|table.*)$/.test(display),
  isRowGroup: /^table-.*-group$/.test(display),
}));
