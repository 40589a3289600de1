// Runs in an isolated world of an attached browser's tab, and says when real input arrives.

import { INPUT_MARK } from "../shared/bindings";

const LEAST_GAP_MS = 200;

let told = Number.NEGATIVE_INFINITY;

function note(event: Event): void {
  if (!event.isTrusted || event.timeStamp - told < LEAST_GAP_MS) return;
  told = event.timeStamp;
  console.debug(INPUT_MARK);
}

for (const name of ["pointerdown", "keydown", "wheel"]) addEventListener(name, note, { capture: true, passive: true });
