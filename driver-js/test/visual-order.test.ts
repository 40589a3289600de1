import assert from "node:assert/strict";
import { test } from "node:test";
import type { Layout } from "../src/isolated/layout/layout";
import { namesIn, type PageNode } from "../src/isolated/semantics/nodes";
import { joinSplitTables, orderByPlace } from "../src/isolated/snapshot/visual-order";
import { Flag, Kind } from "../src/shared/bindings";
import { holder, text } from "./sample";

const words = (nodes: PageNode[]): string => namesIn(nodes).join("");

/** The order of boxes named a, b, c... that are drawn at these places. */
function ordered(places: [left: number, top: number][], direction = "ltr"): string {
  const placed = places.map(([left, top], index) => ({
    node: text("abc".charAt(index)),
    layout: {
      position: "absolute",
      style: { direction },
      box: { left, top, right: left + 9, bottom: top + 9 },
    } as Layout,
  }));
  const nodes = placed.map(({ node }) => node);
  orderByPlace(placed, nodes);
  return words(nodes);
}

test("a virtual list's rows are read from the top, and its columns from the left", () => {
  assert.equal(ordered([20, 0, 10].map((top) => [0, top])), "bca");
  assert.equal(ordered([20, 0, 10].map((left) => [left, 0])), "bca");
});

test("scattered boxes, a mere pair and a right-to-left row keep the markup's order", () => {
  assert.equal(ordered([20, 0, 10].map((both) => [both, both])), "abc");
  assert.equal(ordered([20, 0].map((top) => [0, top])), "ab");
  assert.equal(
    ordered(
      [20, 0, 10].map((left) => [left, 0]),
      "rtl",
    ),
    "abc",
  );
});

function table(cells: string, f = 0): PageNode {
  return holder(Kind.Table, { ...holder(Kind.Row, ...[...cells].map((cell) => holder(Kind.Cell, text(cell)))), f });
}

test("a table of head rows joins the table of body rows after it", () => {
  const nodes = [holder(Kind.Block, text(" "), table("AB", Flag.Header)), table("12")];
  joinSplitTables(nodes);
  assert.deepEqual([nodes.length, nodes[0]?.children?.length, words(nodes)], [1, 2, "AB12"]);
});

test("tables stay apart if both have heads, neither has, or their widths differ", () => {
  for (const nodes of [
    [table("AB", Flag.Header), table("CD", Flag.Header)],
    [table("12"), table("34")],
    [table("AB", Flag.Header), table("1234")],
  ]) {
    joinSplitTables(nodes);
    assert.equal(nodes.length, 2, words(nodes));
  }
});
