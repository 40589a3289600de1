import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { AMENDMENTS } from "../bridge/amendments";

test("each amendment has one place in the pinned driver", () => {
  const bundle = readFileSync(new URL("lib/coreBundle.js", import.meta.resolve("playwright-core")), "utf8");
  assert.deepEqual(
    AMENDMENTS.map(([old]) => bundle.split(old).length - 1),
    AMENDMENTS.map(() => 1),
  );
});
