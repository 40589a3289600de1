// A browser reports a thrown or rejected plain object as "Object". This says what it held, just before that report.

import { THROWN_MARK } from "../../shared/bindings";
import { listen } from "./listeners";

// Taken now, because the page may replace any of them later.
const { apply } = Reflect;
const { debug } = console;
const { stringify } = JSON;

const MAX_CHARS = 4000;

function report(thrown: unknown): void {
  if (typeof thrown !== "object" || thrown === null || "stack" in thrown) return;
  const seen = new WeakSet<object>();
  const once = (_: string, value: unknown): unknown => {
    if (typeof value === "bigint") return `${value}`;
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Error) return `${value}`;
    if (seen.has(value)) return "[seen above]";
    seen.add(value);
    return value;
  };
  try {
    const json = stringify(thrown, once);
    if (json !== "{}") apply(debug, console, [THROWN_MARK + json.slice(0, MAX_CHARS)]);
  } catch {
    // A getter threw, so the browser's own word stands.
  }
}

export function watchThrown(): void {
  listen("unhandledrejection", (event) => report((event as PromiseRejectionEvent).reason));
  listen("error", (event) => report((event as ErrorEvent).error));
}
