import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { AMENDMENTS, amend } from "../bridge/amendments";

const bundle = readFileSync(new URL("lib/coreBundle.js", import.meta.resolve("playwright-core")), "utf8");

test("each amendment has one place in the pinned driver", () => {
  assert.deepEqual(
    AMENDMENTS.map(([old]) => bundle.split(old).length - 1),
    AMENDMENTS.map(() => 1),
  );
});

test("a driver that lacks the place of an amendment is refused", () => {
  for (const [old] of AMENDMENTS) assert.throws(() => amend(bundle.replace(old, "")), /not the pinned one/);
});
