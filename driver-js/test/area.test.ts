import assert from "node:assert/strict";
import { test } from "node:test";
import { ALL, type Area, intersect, overlaps } from "../src/isolated/dom/area";

const square = (from: number, to: number): Area => ({ left: from, top: from, right: to, bottom: to });

test("an intersection is what both areas hold", () => {
  assert.deepEqual(intersect(square(0, 10), square(5, 20)), square(5, 10));
  assert.deepEqual(intersect(ALL, square(-3, 4)), square(-3, 4));
});

test("areas overlap only by more than the least amount, on both axes", () => {
  assert.ok(overlaps(square(0, 10), square(8, 20), 1));
  assert.ok(!overlaps(square(0, 10), square(9, 20), 1));
  assert.ok(!overlaps(square(0, 10), { ...square(0, 10), top: 10, bottom: 20 }, 0));
});

test("the intersection of areas that lie apart overlaps nothing", () => {
  assert.ok(!overlaps(intersect(square(0, 10), square(20, 30)), ALL, 0));
});
