// The `readStores` command: this origin's local storage and IndexedDB, for a profile.

import { type Database, type Keyed, type OriginStorage, requested, type Store } from "../../shared/stored";
import { encode } from "./encoding";

/** A larger store is a cache, which its site fills again. Only its smallest records are kept: a sign-in may be among them. */
const MAX_STORE_CHARACTERS = 8 << 20;
const MAX_RECORDS = 50_000;
const CHARACTERS_OF_A_CACHE = 64 << 10;

interface Stores {
  digest: string;
  storage?: OriginStorage;
}

/** Its own slot, since a save may come in the middle of any other job. */
let reading: { stores?: Required<Stores>; failure?: unknown } = { failure: "the page went to another document" };
/** For each store that is a cache, the keys of the records that are left out, so that they are not read again. */
const leftOut = new Map<string, Set<string>>();

function keyed({ keyPath }: { keyPath: string | string[] | null }): Keyed {
  return typeof keyPath === "string" ? { keyPath } : keyPath ? { keyPathArray: Array.from(keyPath) } : {};
}

/** Nothing but its own requests is awaited before the last of them, or the transaction would end. */
async function readStore(store: IDBObjectStore): Promise<Store> {
  const indexes = Array.from(store.indexNames, (name) => {
    const index = store.index(name);
    return { name, ...keyed(index), multiEntry: index.multiEntry, unique: index.unique };
  });
  const read: Store = { name: store.name, autoIncrement: store.autoIncrement, ...keyed(store), indexes, records: [] };
  const hasOwnKeys = store.keyPath === null;
  const name = JSON.stringify([store.transaction.db.name, store.name]);
  const known = leftOut.get(name);
  const all = await requested(store.getAllKeys(null, MAX_RECORDS));
  const keys = known ? all.filter((key) => !known.has(JSON.stringify(key))) : all;
  const values = await (known
    ? Promise.all(keys.map((key) => requested(store.get(key))))
    : requested(store.getAll(null, MAX_RECORDS)));
  const sized = [];
  for (const [index, key] of keys.entries()) {
    const valueEncoded = await encode(values[index]).catch(() => undefined);
    if (valueEncoded === undefined) continue;
    const record = { keyEncoded: hasOwnKeys ? await encode(key) : undefined, valueEncoded };
    sized.push({ key, record, size: JSON.stringify(valueEncoded).length });
  }
  const total = sized.reduce((sum, { size }) => sum + size, 0);
  if (!known && all.length < MAX_RECORDS && total <= MAX_STORE_CHARACTERS)
    return { ...read, records: sized.map(({ record }) => record) };
  const dropped = known ?? new Set<string>();
  let room = CHARACTERS_OF_A_CACHE;
  for (const { key, size } of sized.toSorted((a, b) => a.size - b.size)) {
    room -= size;
    if (room < 0) dropped.add(JSON.stringify(key));
  }
  leftOut.set(name, dropped);
  return { ...read, records: sized.filter(({ key }) => !dropped.has(JSON.stringify(key))).map(({ record }) => record) };
}

async function readDatabase(name: string): Promise<Database> {
  const opening = indexedDB.open(name);
  // It was deleted just now, and must not come back empty.
  opening.onupgradeneeded = () => opening.transaction?.abort();
  const database = await requested(opening);
  const names = Array.from(database.objectStoreNames);
  const transaction = names.length > 0 ? database.transaction(names) : undefined;
  const reads = transaction ? names.map((store) => readStore(transaction.objectStore(store))) : [];
  // It closes once the transaction is over, so the page can upgrade it.
  database.close();
  return { name, version: database.version, stores: await Promise.all(reads) };
}

async function readAll(): Promise<Required<Stores>> {
  const names = Array.from(await indexedDB.databases(), ({ name }) => name ?? "");
  const databases = await Promise.all(names.sort().map(readDatabase));
  const items = Object.keys(localStorage).sort();
  const storage = {
    origin: location.origin,
    localStorage: items.map((name) => ({ name, value: localStorage.getItem(name) ?? "" })),
    indexedDB: databases,
  };
  const json = JSON.stringify(storage);
  let hash = 0;
  for (let index = 0; index < json.length; index++) hash = Math.imul(hash ^ json.charCodeAt(index), 16777619);
  return { digest: `${json.length} ${hash}`, storage };
}

/** Null until the reading that `start` began is over. */
export function readStores({ start, known }: { start: boolean; known?: string }): Stores | null {
  if (start) {
    const own: typeof reading = {};
    reading = own;
    readAll().then(
      (stores) => Object.assign(own, { stores }),
      (failure) => Object.assign(own, { failure: String(failure) }),
    );
  }
  if (reading.failure) throw reading.failure;
  if (!reading.stores) return null;
  return reading.stores.digest === known ? { digest: known } : reading.stores;
}
