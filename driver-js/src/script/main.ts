// The entry point in QuickJS. `src/script/engine.rs` calls `start`, and then `idle` whenever no job is left to run.

import { install, show } from "./globals";
import { ask, connect, lineIn, place, Refusal, type Send } from "./host";
import { responses } from "./page";
import { isWaiting, runRound } from "./waiting";

let ending: { value: unknown } | { error: unknown } | undefined;
/** A step that fails must stop the script, even if nothing awaits it. */
const unhandled = new Map<unknown, unknown>();

/** The code is a function's body, an expression, or a function of `page`. Its lines keep their numbers. */
export function compile(code: string): () => Promise<unknown> {
  const bare = code.replace(/^\s*```\w*|```\s*$/g, (fence) => fence.replace(/[^\n]/g, ""));
  // biome-ignore lint/security/noGlobalEval: running the script is this process's job
  const evaluate = globalThis.eval;
  try {
    return evaluate(`async () => (${bare.replace(/;\s*(\/\/.*\s*)?$/, "")}\n)`);
  } catch (error) {
    if (/^\s*(async\s*)?\(?[\w\s{},]*\)?\s*=>/.test(bare)) throw error;
    return evaluate(`async () => {${bare}\n}`);
  }
}

export function start(send: Send): void {
  connect(send);
  Reflect.set(Error, "stackTraceLimit", 60);
  const page = install();
  const run = async () => {
    const value = await compile(ask({ code: {} }))();
    return typeof value === "function" ? value(page) : value;
  };
  run().then(
    (value) => {
      ending = { value: responses.has(value as object) ? undefined : value };
    },
    (error) => {
      ending = { error };
    },
  );
}

export function noteRejection(promise: unknown, reason: unknown, isHandled: boolean): void {
  if (isHandled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
}

function fail(error: unknown): void {
  const isRefusal = error instanceof Refusal;
  place.line = (isRefusal ? error.line : lineIn(error)) ?? place.line;
  // QuickJS throws null when it has no memory left for an error.
  const text = error === null ? "null, or out of memory" : show(error).slice(0, 2000);
  ask({ throw: { text, refusal: isRefusal ? error.number : undefined } });
}

export function idle(): void {
  try {
    if (ending && "error" in ending) throw ending.error;
    for (const reason of unhandled.values()) throw reason;
    // A script that returns nothing may have left its work to a function that it did not await.
    if (isWaiting() && ending?.value === undefined) runRound();
    else if (!ending) throw new Error("it awaits a promise that nothing will settle");
    else ask({ return: { text: ending.value === undefined ? undefined : show(ending.value) } });
  } catch (error) {
    fail(error);
  }
}
