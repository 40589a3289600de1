// An origin's storage, in the shape of Playwright's storage state files. Blobs and keys are our own additions.

export interface Pair {
  k: Encoded;
  v: Encoded;
}

/** A value that JSON cannot hold is an object with one of these fields. `id` and `ref` carry circles. */
export interface Tagged {
  id?: number;
  ref?: number;
  v?: string;
  d?: string;
  bi?: string;
  r?: { p: string; f: string };
  e?: { n: string; m: string };
  a?: Encoded[];
  o?: Pair[];
  m?: Pair[];
  s?: Encoded[];
  /** Bytes are base64. `k` is a key of `VIEWS`. */
  ta?: { b: string; k: string };
  ab?: { b: string };
  blob?: { b: string; type: string; name?: string };
  key?: { jwk: JsonWebKey; algorithm: Encoded; usages: KeyUsage[] };
}

export type Encoded = string | number | boolean | Tagged;

export const VIEWS = {
  i8: "Int8Array",
  ui8: "Uint8Array",
  ui8c: "Uint8ClampedArray",
  i16: "Int16Array",
  ui16: "Uint16Array",
  i32: "Int32Array",
  ui32: "Uint32Array",
  f32: "Float32Array",
  f64: "Float64Array",
  bi64: "BigInt64Array",
  bui64: "BigUint64Array",
  view: "DataView",
} as const;

export interface Keyed {
  keyPath?: string;
  keyPathArray?: string[];
}

export interface StoredRecord {
  key?: unknown;
  keyEncoded?: Encoded;
  value?: unknown;
  valueEncoded?: Encoded;
}

export interface Store extends Keyed {
  name: string;
  autoIncrement: boolean;
  indexes: (Keyed & { name: string; multiEntry: boolean; unique: boolean })[];
  records: StoredRecord[];
}

export interface Database {
  name: string;
  version: number;
  stores: Store[];
}

/** An entry of the origin private file system. */
export interface PrivateFile {
  path: string;
  type: "file" | "directory";
  base64: string;
}

export interface OriginStorage {
  origin: string;
  localStorage: { name: string; value: string }[];
  indexedDB?: Database[];
  opfs?: PrivateFile[];
}

export function requested<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
