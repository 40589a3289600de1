// Adds a saved login's items, records and files to an origin's storage. It runs in an empty page of our own.

import {
  type Database,
  type Encoded,
  type OriginStorage,
  type PrivateFile,
  requested,
  type Store,
  VIEWS,
} from "../shared/stored";

const CONSTANTS: Record<string, unknown> = { null: null, undefined };

function bytesOf(base64: string): ArrayBuffer {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)).buffer;
}

async function decode(value: Encoded | undefined, seen = new Map<unknown, unknown>()): Promise<unknown> {
  if (typeof value !== "object" || value === null) return value;
  const { id, ref, v, d, bi, r, e, a, o, m, s, ta, ab, blob, key } = value;
  if (ref !== undefined) return seen.get(ref);
  if (v !== undefined) return v in CONSTANTS ? CONSTANTS[v] : Number(v);
  if (d !== undefined) return new Date(d);
  if (bi !== undefined) return BigInt(bi);
  if (r) return new RegExp(r.p, r.f);
  if (e) return Object.assign(new Error(e.m), { name: e.n });
  if (ab) return bytesOf(ab.b);
  if (ta) return Reflect.construct(window[VIEWS[ta.k as keyof typeof VIEWS]], [bytesOf(ta.b)]);
  if (blob) return blob.name ? new File([bytesOf(blob.b)], blob.name, blob) : new Blob([bytesOf(blob.b)], blob);
  if (key) return crypto.subtle.importKey("jwk", key.jwk, (await decode(key.algorithm)) as Algorithm, true, key.usages);
  if (!(a ?? o ?? m ?? s)) throw new Error("it holds a value of an unknown kind");
  const made = a ? [] : s ? new Set() : m ? new Map() : {};
  seen.set(id, made);
  for (const item of a ?? []) (made as unknown[]).push(await decode(item, seen));
  for (const item of s ?? []) (made as Set<unknown>).add(await decode(item, seen));
  for (const pair of m ?? [])
    (made as Map<unknown, unknown>).set(await decode(pair.k, seen), await decode(pair.v, seen));
  for (const pair of o ?? [])
    Object.defineProperty(made, String(pair.k), {
      value: await decode(pair.v, seen),
      enumerable: true,
      configurable: true,
    });
  return made;
}

/** Each record's value and key. They are made first, because a transaction ends at the first wait. */
function recordsOf({ records }: Store): Promise<unknown[][]> {
  return Promise.all(
    records.map(async (it) => [it.value ?? (await decode(it.valueEncoded)), it.key ?? (await decode(it.keyEncoded))]),
  );
}

function createStore(database: IDBDatabase, { name, autoIncrement, keyPath, keyPathArray, indexes }: Store): void {
  const store = database.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
  for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
}

/** All in one transaction, which a trial aborts once every record is in. */
async function addToDatabase({ name, version, stores }: Database, trial: boolean): Promise<void> {
  const records = await Promise.all(stores.map(recordsOf));
  const present = (await indexedDB.databases()).find((it) => it.name === name)?.version ?? 0;
  const fill = async (transaction: IDBTransaction): Promise<void> => {
    const ended = new Promise((resolve) => {
      transaction.oncomplete = transaction.onabort = resolve;
    });
    let isWhole = false;
    try {
      if (present < version)
        for (const store of stores)
          if (!transaction.db.objectStoreNames.contains(store.name)) createStore(transaction.db, store);
      const put = (store: Store, [value, key]: unknown[]): Promise<unknown> =>
        requested(transaction.objectStore(store.name).put(value, key as IDBValidKey));
      await Promise.all(stores.flatMap((store, index) => records[index]?.map((record) => put(store, record))));
      isWhole = true;
    } finally {
      if ((trial || !isWhole) && !transaction.error) transaction.abort();
      await ended;
      transaction.db.close();
    }
    if (transaction.error) throw transaction.error;
  };
  if (present >= version) {
    const names = stores.map((store) => store.name);
    if (names.length > 0) await fill((await requested(indexedDB.open(name))).transaction(names, "readwrite"));
    return;
  }
  await new Promise((resolve, reject) => {
    const opening = indexedDB.open(name, version);
    opening.onblocked = () => {
      opening.onupgradeneeded = () => opening.transaction?.abort();
      reject(new Error("an open tab holds an older version of it"));
    };
    opening.onerror = () => reject(opening.error);
    opening.onupgradeneeded = () => {
      opening.onerror = null;
      resolve(fill(opening.transaction as IDBTransaction));
    };
  });
}

/** A trial takes as much room as the items would, under a key that no page knows. */
function addItems(items: OriginStorage["localStorage"], trial: boolean): void {
  const growth = ({ name, value }: (typeof items)[0]): number =>
    value.length - (localStorage.getItem(name)?.length ?? -name.length);
  if (!trial) {
    for (const { name, value } of items.toSorted((a, b) => growth(a) - growth(b))) localStorage.setItem(name, value);
    return;
  }
  const key = "porthole:trial";
  const isWide = items.some(({ value }) => /[\u0100-\uffff]/.test(value));
  const room = items.reduce((sum, item) => sum + growth(item), 0);
  if (room <= 0) return;
  localStorage.setItem(key, (isWide ? "\u0100" : " ").repeat(room));
  localStorage.removeItem(key);
}

/** A trial only finds out whether the origin has such files, and whether this one is well formed. */
async function addFile({ path, type, base64 }: PrivateFile, trial: boolean): Promise<void> {
  if (!isSecureContext) throw new Error("only https and loopback origins have private files");
  const [names, bytes] = [path.split("/"), bytesOf(base64)];
  if (names.some((name) => /^\.{0,2}$/.test(name))) throw new Error("its path is not valid");
  let folder = await navigator.storage.getDirectory();
  if (trial) return;
  const file = type === "directory" ? undefined : names.pop();
  for (const name of names) folder = await folder.getDirectoryHandle(name, { create: true });
  if (file)
    await new Blob([bytes])
      .stream()
      .pipeTo(await (await folder.getFileHandle(file, { create: true })).createWritable());
}

/** Answers with what went wrong, if anything did. */
export async function restore(storage: OriginStorage, trial: boolean): Promise<string | null> {
  let place = "local storage";
  try {
    addItems(storage.localStorage, trial);
    for (const database of storage.indexedDB ?? []) {
      place = `the database ${database.name}`;
      await addToDatabase(database, trial);
    }
    for (const file of storage.opfs ?? []) {
      place = `the file ${file.path}`;
      await addFile(file, trial);
    }
    return null;
  } catch (error) {
    const { name, message } = error as Error;
    return `${place}: ${name === "QuotaExceededError" ? "it is larger than the browser's quota" : message}`;
  }
}
