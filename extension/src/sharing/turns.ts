// Sharing, attaching and letting go each take several steps, which must not interleave.

let last: Promise<unknown> = Promise.resolve();

export function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  const outcome = last.then(work);
  last = outcome.catch(() => undefined);
  return outcome;
}
