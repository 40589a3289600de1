import assert from "node:assert/strict";
import { test } from "node:test";
import { clipHides, clipPathHides } from "../src/isolated/layout/clips";

const [WIDTH, HEIGHT] = [200, 40];

for (const [clip, hides] of [
  ["auto", false],
  ["rect(auto, auto, auto, auto)", false],
  ["rect(0px, 100px, 40px, 0px)", false],
  ["rect(0px, 0px, 0px, 0px)", true],
  ["rect(1px 1px 1px 1px)", true],
  ["rect(0px, 2px, auto, 0px)", true],
  ["rect(50px, auto, 90px, auto)", true],
] as const) {
  test(`clip: ${clip} ${hides ? "hides" : "shows"} a box`, () => assert.equal(clipHides(clip, WIDTH, HEIGHT), hides));
}

for (const [path, hides] of [
  ["inset(0px round 50%)", false],
  ["inset(10%)", false],
  ["inset(50%)", true],
  ["inset(0px 100% 0px 0px)", true],
  ["inset(0px calc(100% - 1px) 0px 0px)", true],
  ["inset(0px calc(100% - 30px) 0px 0px)", false],
  ["circle(50%)", false],
  ["circle(0px)", true],
  ["circle(20px at -100px 50%)", true],
  ["ellipse(50% 1px)", true],
  ["polygon(0px 0px, 100% 0px, 50% 100%)", false],
  ["polygon(0px 0px, 50% 50%, 100% 100%)", true],
  ["polygon(300px 0px, 400px 0px, 400px 40px)", true],
  ['path("M 0 0 L 200 0 L 200 40 Z")', false],
  ['path("M 0 0 C 1 1 1 1 0 1 Z")', true],
  ['url("#shape")', false],
] as const) {
  test(`clip-path: ${path} ${hides ? "hides" : "shows"} a box`, () =>
    assert.equal(clipPathHides(path, WIDTH, HEIGHT), hides));
}
