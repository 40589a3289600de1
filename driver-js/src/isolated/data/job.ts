// The reader answers at once, so work that takes a promise is started by one command and collected by another.

import type { JobOutcome } from "../../shared/bindings";

type Outcome = JobOutcome<unknown> | null;

let current: { outcome: Outcome } = { outcome: { failed: "the page went to another document" } };

export function startJob(work: () => Promise<unknown>): void {
  const job: typeof current = { outcome: null };
  current = job;
  void (async () => {
    try {
      job.outcome = { done: (await work()) ?? null };
    } catch (error) {
      job.outcome = { failed: String((error as Error)?.message ?? error) };
    }
  })();
}

export function jobOutcome(): Outcome {
  return current.outcome;
}
