// Runs an agent's script in the page's own world, and turns whatever it gives into bounded JSON.

import type { Evaluated } from "../shared/bindings";

const MAX_DEPTH = 24;
const MAX_CHARACTERS = 1_000_000;

type Script = (arg: unknown) => Promise<unknown>;

// biome-ignore lint/security/noGlobalEval: running the given script is this module's job.
const globalEval: (source: string) => unknown = globalThis.eval;

/** Every form is compiled before any is run, so a script never runs twice. */
function compile(source: string): Script {
  try {
    return globalEval(`async (arg) => (${source.replace(/[;\s]+$/, "")}\n)`) as Script;
  } catch {
    const body = globalEval(`async (arg) => {${source}\n}`) as Script;
    if (/\b(return|await)\b/.test(source)) return body;
    // Statements give the value of the last one, as in a console.
    return globalEval(`async (arg) => eval(${JSON.stringify(source)})`) as Script;
  }
}

function plain(value: unknown, above: unknown[], room: { left: number }): unknown {
  room.left -= 4;
  if (typeof value === "string") {
    const kept = value.slice(0, Math.max(0, room.left));
    room.left -= value.length;
    return kept;
  }
  if (typeof value === "function") return `[function ${value.name}]`;
  if (typeof value === "boolean" || Number.isFinite(value)) return value;
  if (typeof value !== "object" || value === null) return value === null || value === undefined ? null : String(value);
  if (above.includes(value)) return "[circular]";
  if (above.length > MAX_DEPTH) return "[too deep]";
  if (value instanceof Element) return `<${value.localName}${value.id ? `#${value.id}` : ""}>`;
  if (value instanceof Node || value instanceof Window || value instanceof Error || value instanceof RegExp)
    return String(value);
  const inner = (item: unknown): unknown => plain(item, [...above, value], room);
  if ("toJSON" in value && typeof value.toJSON === "function") return inner(value.toJSON());
  if (Symbol.iterator in value && !(value instanceof Map)) {
    const items: unknown[] = [];
    for (const item of value as Iterable<unknown>) {
      if (room.left < 0) break;
      items.push(inner(item));
    }
    return items;
  }
  const fields: Record<string, unknown> = Object.create(null);
  for (const [key, item] of value instanceof Map ? value : Object.entries(value)) {
    if (room.left < 0) break;
    room.left -= String(key).length;
    fields[String(key)] = inner(item);
  }
  return fields;
}

function answer(evaluated: Partial<Evaluated>): string {
  return JSON.stringify(evaluated);
}

export async function run(source: string, arg: unknown): Promise<string> {
  try {
    let value = await compile(source)(arg);
    if (typeof value === "function") value = await value(arg);
    const room = { left: MAX_CHARACTERS };
    return answer({ kind: typeof value, value: plain(value, [], room), cut: room.left < 0 });
  } catch (error) {
    return answer({ thrown: String(error).slice(0, 4000) });
  }
}
