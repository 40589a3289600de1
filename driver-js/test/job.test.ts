import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import { jobOutcome, startJob } from "../src/isolated/data/job";

test("a document that started no job says that the page has changed", () => {
  assert.deepEqual(jobOutcome(), { failed: "the page went to another document" });
});

test("a job has no outcome until it ends", async () => {
  startJob(async () => undefined);
  assert.equal(jobOutcome(), null);
  await turn();
  assert.deepEqual(jobOutcome(), { done: null });
});

test("an earlier job that ends late does not replace the last one's outcome", async () => {
  const late = turn("late");
  startJob(() => late);
  startJob(() => Promise.reject(new Error("denied")));
  await late;
  await turn();
  assert.deepEqual(jobOutcome(), { failed: "denied" });
});
