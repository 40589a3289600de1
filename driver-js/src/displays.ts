// What follows from a value of `display`, worked out once for each value.

export interface Flow {
  isInline: boolean;
  /** The children of other boxes, such as a grid's, are given another display than their own. */
  keepsChildrenAsTheyAre: boolean;
  isRowGroup: boolean;
}

const known = new Map<string, Flow>();

export function flowOf(display: string): Flow {
  let flow = known.get(display);
  if (!flow) {
    flow = {
      isInline: /^(inline|ruby|contents$)|math$/.test(display),
      keepsChildrenAsTheyAre: /^(block|inline|inline-block|list-item|flow-root|table.*)$/.test(display),
      isRowGroup: /^table-.*-group$/.test(display),
    };
    known.set(display, flow);
  }
  return flow;
}
