// Runs in the page's own world, in every frame, and tells the vault of each value that the browser is given to keep.
// It writes to the console, which reaches the server at once and in order, even if the page then blocks or leaves.

import { SECRETS_MARK } from "../../shared/bindings";
import * as signal from "../../shared/signals";
import { listen } from "./listeners";

const MAX_VALUE = 100_000;
const MAX_REMEMBERED = 2000;
const MAX_RECORD_PARTS = 200;
const SECRET_AUTOCOMPLETE = /password|cc-number|cc-csc|one-time-code/;

// Taken now, because the page may replace any of them later.
const { apply } = Reflect;
const { keys, create, getOwnPropertyDescriptor, defineProperty } = Object;
const { stringify } = JSON;
const { debug } = console;
const { Proxy: NativeProxy, setTimeout: later, queueMicrotask: soon } = window;
const now = performance.now.bind(performance);

type Kind = "cookie" | "storage" | "record" | "field";
type Note = (self: unknown, parameters: unknown[], result: unknown) => void;

let told: Record<string, string> = create(null);
let toldCount = 0;
let unsent = "";

function tell(kind: Kind, name: string, value: unknown): void {
  if (typeof value !== "string" || value.length < 6 || value.length > MAX_VALUE || told[name] === value) return;
  if (!(name in told) && ++toldCount > MAX_REMEMBERED) {
    told = create(null);
    toldCount = 0;
  }
  told[name] = value;
  if (!unsent) apply(soon, window, [send]);
  unsent += `,["${kind}",${stringify(name)},${stringify(value)}]`;
  if (unsent.length > MAX_VALUE) send();
}

function send(): void {
  if (unsent) apply(debug, console, [`${SECRETS_MARK}[${unsent.slice(1)}]`]);
  unsent = "";
}

/** A note that fails must not break the page's own call. */
function quietly(note: Note, self: unknown, parameters: unknown[], result?: unknown): void {
  try {
    note(self, parameters, result);
  } catch {}
}

function watch(owner: object | undefined, name: string, part: "get" | "set" | "value", note: Note): void {
  const descriptor = owner && getOwnPropertyDescriptor(owner, name);
  if (!descriptor?.[part]) return;
  descriptor[part] = new NativeProxy(descriptor[part], {
    apply(target, self, parameters) {
      if (part !== "get") quietly(note, self, parameters);
      const result = apply(target, self, parameters);
      if (part === "get") quietly(note, self, parameters, result);
      return result;
    },
  });
  defineProperty(owner, name, descriptor);
}

/** `localStorage.token = …` cannot be intercepted, so a store is looked through after the page has reached for it. */
function watchStorage(): () => void {
  const stores: Record<string, Storage> = create(null);
  const { getItem } = Storage.prototype;
  let due = false;
  let restUntil = 0;
  const scan = (): void => {
    const start = now();
    due = false;
    for (const name in stores) {
      for (const key of keys(stores[name] as Storage)) tell("storage", key, apply(getItem, stores[name], [key]));
    }
    // A large store that is used all the time gets a twentieth of the page's time at most.
    restUntil = now() - start > 1 ? now() + 20 * (now() - start) : 0;
  };
  for (const name of ["localStorage", "sessionStorage"]) {
    watch(window, name, "get", (_self, _parameters, store) => {
      if (store) stores[name] = store as Storage;
      if (!due) apply(now() < restUntil ? later : soon, window, [scan, restUntil - now()]);
      due = true;
    });
  }
  watch(Storage.prototype, "setItem", "value", (_, given) => tell("storage", `${given[0]}`, `${given[1]}`));
  return () => due && scan();
}

function watchDatabases(): void {
  const tellRecord = (key: unknown, record: unknown): void => {
    let left = MAX_RECORD_PARTS;
    const visit = (kind: Kind, name: string, part: unknown): void => {
      if (left-- <= 0) return;
      tell(kind, name, part);
      if (typeof part !== "object" || !part || ArrayBuffer.isView(part)) return;
      for (const inner in part) {
        if (left <= 0) return;
        // The page's getters must not run an extra time.
        const value = getOwnPropertyDescriptor(part, inner)?.value;
        visit(inner === "value" ? kind : "record", /^(\d+|value)$/.test(inner) ? name : inner, value);
      }
    };
    visit("storage", typeof key === "string" ? key : "", record);
  };
  for (const method of ["put", "add"]) {
    watch(window.IDBObjectStore?.prototype, method, "value", (_, given) => tellRecord(given[1], given[0]));
  }
  // What a worker stored is seen when the page reads it.
  watch(window.IDBRequest?.prototype, "result", "get", (_self, _given, result) => tellRecord("", result));
  watch(window.IDBCursorWithValue?.prototype, "value", "get", (cursor, _given, value) =>
    tellRecord((cursor as IDBCursor).key, value),
  );
}

function watchCookies(): void {
  watch(Document.prototype, "cookie", "set", (_, given) => tell("cookie", "", `${given[0]}`));
  watch(window.CookieStore?.prototype, "set", "value", (_, given) => {
    const { name = given[0], value = given[1] } = given[0] as CookieInit;
    tell("cookie", "", `${name}=${value}`);
  });
}

/** A value that is still being typed waits, or each of its beginnings would be masked as well. */
function watchFields(): () => void {
  const read = getOwnPropertyDescriptor(HTMLInputElement.prototype, "value")?.get as () => string;
  let typing = "";
  const finish = (): void => {
    tell("field", "", typing);
    typing = "";
  };
  const note = (target: unknown, value?: unknown): void => {
    const field = target as HTMLInputElement;
    if (field.localName !== "input") return;
    if (field.type !== "password" && !SECRET_AUTOCOMPLETE.test(field.autocomplete)) return;
    const text = `${value ?? apply(read, field, [])}`;
    if (!field.matches(":focus")) tell("field", "", text);
    else if (text) typing = text;
    else finish();
  };
  for (const name of ["input", "change"]) {
    listen(name, (event: Event) => quietly(() => note(event.composedPath()[0]), null, []), true);
  }
  for (const name of ["change", "submit", "focusout"]) listen(name, finish, true);
  const noteAll = (): void => {
    for (const field of document.querySelectorAll("input[type=password]")) note(field);
  };
  listen("DOMContentLoaded", () => quietly(noteAll, null, []), true);
  watch(HTMLInputElement.prototype, "value", "get", (field, _given, value) => note(field, value));
  watch(HTMLInputElement.prototype, "value", "set", (field, given) => note(field, given[0]));
  return finish;
}

export function watchSecrets(): void {
  watchCookies();
  watchDatabases();
  const scanStorage = watchStorage();
  const finishTyping = watchFields();
  const flush = (): void => {
    scanStorage();
    finishTyping();
    send();
  };
  for (const dialog of ["alert", "confirm", "prompt"]) watch(window, dialog, "value", flush);
  for (const name of ["pagehide", signal.ASK_STATUS]) listen(name, flush);
}
