// Writes what IndexedDB holds as JSON.

import { type Encoded, type Pair, VIEWS } from "../../shared/stored";

/** Firefox does not let this world read the bytes of a page's arrays, but it may hand them to the browser. */
export function base64Of(bytes: BlobPart): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([bytes]));
  });
}

/** Throws for what cannot leave the browser, such as a key that is not extractable. */
export async function encode(value: unknown, seen = new Map<unknown, number>()): Promise<Encoded> {
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number" && Number.isFinite(value)) return value;
  if (typeof value === "bigint") return { bi: String(value) };
  if (typeof value !== "object" || value === null) return { v: String(value) };
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  const [k] = Object.entries(VIEWS).find(([, name]) => name === kind) ?? [];
  if (k) return { ta: { b: await base64Of(value as BlobPart), k } };
  switch (kind) {
    case "Date":
      return { d: (value as Date).toJSON() ?? "" };
    case "RegExp":
      return { r: { p: (value as RegExp).source, f: (value as RegExp).flags } };
    case "Error":
      return { e: { n: (value as Error).name, m: (value as Error).message } };
    case "ArrayBuffer":
      return { ab: { b: await base64Of(value as ArrayBuffer) } };
    case "Blob":
    case "File":
      return { blob: { b: await base64Of(value as Blob), type: (value as Blob).type, name: (value as File).name } };
    case "CryptoKey": {
      const { algorithm, usages } = value as CryptoKey;
      const jwk = await crypto.subtle.exportKey("jwk", value as CryptoKey);
      return { key: { jwk, algorithm: await encode(algorithm), usages: [...usages] } };
    }
    default:
      return encodeContainer(value, kind, seen);
  }
}

async function encodeContainer(value: object, kind: string, seen: Map<unknown, number>): Promise<Encoded> {
  if (seen.has(value)) return { ref: seen.get(value) };
  const id = seen.size + 1;
  seen.set(value, id);
  if (kind === "Array" || kind === "Set") {
    const items: Encoded[] = [];
    for (const item of Array.from(value as unknown[])) items.push(await encode(item, seen));
    return kind === "Set" ? { s: items, id } : { a: items, id };
  }
  if (kind !== "Object" && kind !== "Map") throw new Error(`a ${kind} cannot be kept`);
  const pairs: Pair[] = [];
  for (const [k, v] of kind === "Map" ? (value as Map<unknown, unknown>) : Object.entries(value))
    pairs.push({ k: await encode(k, seen), v: await encode(v, seen) });
  return kind === "Map" ? { m: pairs, id } : { o: pairs, id };
}
