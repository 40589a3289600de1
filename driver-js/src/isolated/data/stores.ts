// The `readStores` command: this origin's local storage and IndexedDB, for a profile.

import { type Database, type Keyed, type OriginStorage, requested, type Store } from "../../shared/stored";
import { encode } from "./encoding";

/** A larger database is a cache, which its site fills again. */
const MAX_DATABASE_CHARACTERS = 16 << 20;
const MAX_RECORDS = 50_000;

interface Stores {
  digest: string;
  storage?: OriginStorage;
}

/** Its own slot, since a save may come in the middle of any other job. */
let reading: { stores?: Required<Stores>; failure?: unknown } = { failure: "the page went to another document" };
const tooLarge = new Set<string>();

function keyed({ keyPath }: { keyPath: string | string[] | null }): Keyed {
  return typeof keyPath === "string" ? { keyPath } : keyPath ? { keyPathArray: Array.from(keyPath) } : {};
}

/** Every request is made before the first wait, or the transaction would end. */
async function readStore(store: IDBObjectStore): Promise<Store | undefined> {
  const indexes = Array.from(store.indexNames, (name) => {
    const index = store.index(name);
    return { name, ...keyed(index), multiEntry: index.multiEntry, unique: index.unique };
  });
  const read: Store = { name: store.name, autoIncrement: store.autoIncrement, ...keyed(store), indexes, records: [] };
  const hasOwnKeys = store.keyPath === null;
  const [keys, values] = await Promise.all([
    requested(store.getAllKeys(null, MAX_RECORDS)),
    requested(store.getAll(null, MAX_RECORDS)),
  ]);
  let size = 0;
  for (let index = 0; index < keys.length && size <= MAX_DATABASE_CHARACTERS; index++) {
    const valueEncoded = await encode(values[index]).catch(() => undefined);
    if (valueEncoded === undefined) continue;
    read.records.push({ keyEncoded: hasOwnKeys ? await encode(keys[index]) : undefined, valueEncoded });
    size += JSON.stringify(valueEncoded).length;
  }
  return keys.length < MAX_RECORDS && size <= MAX_DATABASE_CHARACTERS ? read : undefined;
}

async function readDatabase(name: string): Promise<Database[]> {
  const opening = indexedDB.open(name);
  // It was deleted just now, and must not come back empty.
  opening.onupgradeneeded = () => opening.transaction?.abort();
  const database = await requested(opening);
  const names = Array.from(database.objectStoreNames);
  const transaction = names.length > 0 ? database.transaction(names) : undefined;
  const reads = transaction ? names.map((store) => readStore(transaction.objectStore(store))) : [];
  // It closes once the transaction is over, so the page can upgrade it.
  database.close();
  const stores = (await Promise.all(reads)).flatMap((store) => store ?? []);
  if (stores.length === names.length && JSON.stringify(stores).length <= MAX_DATABASE_CHARACTERS)
    return [{ name, version: database.version, stores }];
  tooLarge.add(name);
  return [];
}

async function readAll(): Promise<Required<Stores>> {
  const names = Array.from(await indexedDB.databases(), ({ name }) => name ?? "").filter((it) => !tooLarge.has(it));
  const databases = (await Promise.all(names.sort().map(readDatabase))).flat();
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
