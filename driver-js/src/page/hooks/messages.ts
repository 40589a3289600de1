// Holds each message to a socket, a data channel or a shared worker until the server has judged it. It runs in pages
// and in workers. The browser offers no way to hold these, so a page that sets out to can get around it.

import { HOLDING_MARK, MESSAGES_MARK } from "../../shared/bindings";
import * as signal from "../../shared/signals";
import { type Callable, watchWorkers } from "./intercept";

// Taken now, because the page may replace any of them later.
const { apply } = Reflect;
const { stringify } = JSON;
const { Proxy: NativeProxy } = globalThis;
const resolved = Promise.resolve();
// A worker has no timers yet when this runs, and needs none.
const after = globalThis.setTimeout?.bind(globalThis);
const debug = console.debug.bind(console);

/** A server that has not even acknowledged a message by then has gone. */
const SILENCE_MS = 10_000;
/** Of a longer message, the start and the length are judged. */
const MAX_TEXT = 1_000_000;

/** Tells the page's hooks of a message as it is held, and returns how to send it as if no time had passed. */
export type Deferral = () => { isAwaited: boolean; resume(send: () => void): void };

interface Held {
  channel: object;
  isAwaited: boolean;
  isHeard: boolean;
  send(): void;
}

const realm = Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);
// The server writes "never", "always" or "while-heard" in its place.
const manner: string = HOLDING_MARK;
let holding = manner;
let lastId = 0;
const held = new Map<number, Held>();
const unreported: [id: number, url: string, text: string, toWorker: boolean][] = [];
/** What must come after the messages that are held, such as the closing of their socket. */
let queued: { isReady(): boolean; run(): void }[] = [];

function settle(id: number, goes: boolean): void {
  const message = held.get(id);
  held.delete(id);
  try {
    if (goes) message?.send();
  } catch {
    // The socket has closed meanwhile.
  }
  const ready = queued.filter((work) => work.isReady());
  queued = queued.filter((work) => !ready.includes(work));
  for (const work of ready) work.run();
}

function report(): void {
  const messages = unreported.splice(0);
  const isTop = "top" in globalThis && window.top === window;
  debug(MESSAGES_MARK + stringify({ realm, origin: globalThis.origin, isTop, messages }));
  if (holding !== "while-heard") return;
  after(() => {
    if (!messages.some(([id]) => held.get(id)?.isHeard === false)) return;
    holding = "never";
    for (const [id, { isHeard }] of held) settle(id, !isHeard);
  }, SILENCE_MS);
}

function textOf(data: unknown): string {
  if (typeof data === "string") return data;
  if (data instanceof ArrayBuffer || ArrayBuffer.isView(data))
    return `\0${new TextDecoder("latin1").decode(data as ArrayBuffer)}`;
  try {
    // What cannot be read is never taken for a repeat.
    return data instanceof Blob ? `\0blob ${lastId}` : (stringify(data) ?? "");
  } catch {
    return `\0object ${lastId}`;
  }
}

/** The page may reuse its buffer. */
function copied(data: unknown): unknown {
  if (data instanceof ArrayBuffer) return data.slice(0);
  return ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice() : data;
}

function divert(
  owner: object | undefined,
  name: string,
  takeOver: (self: never, parameters: unknown[], call: Callable) => boolean,
): void {
  const methods = owner as Record<string, Callable> | undefined;
  if (!methods) return;
  methods[name] = new NativeProxy(methods[name] as Callable, {
    apply(target, self, parameters) {
      const call = (...given: unknown[]): unknown => apply(target, self, given);
      return holding !== "never" && takeOver(self as never, parameters, call) ? undefined : call(...parameters);
    },
  });
}

/** Returns how many messages of the running action have yet to reach the server. */
export function holdMessages(listen: (type: string, listener: (event: Event) => void) => void, defer?: Deferral) {
  const hold = (channel: object, url: string, data: unknown, send: () => void, toWorker = false): true => {
    const deferred = defer?.();
    const resume = deferred ? () => deferred.resume(send) : send;
    held.set(++lastId, { channel, isAwaited: deferred?.isAwaited ?? false, isHeard: false, send: resume });
    const text = textOf(data);
    const told = text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)} (${text.length})` : text;
    if (unreported.push([lastId, url, told.toWellFormed(), toWorker]) === 1) void resolved.then(report);
    return true;
  };
  const afterAll = (test: (message: Held) => boolean, run: () => void): boolean => {
    const isReady = (): boolean => ![...held.values()].some(test);
    return !isReady() && queued.push({ isReady, run }) > 0;
  };

  for (const kind of [globalThis.WebSocket, globalThis.RTCDataChannel]) {
    divert(kind?.prototype, "send", (channel: WebSocket | RTCDataChannel, [data], call) => {
      if (channel.readyState !== 1 && channel.readyState !== "open") return false;
      const kept = copied(data);
      const url = "url" in channel ? channel.url : `webrtc:${encodeURIComponent(channel.label)}`;
      return hold(channel, url, kept, () => call(kept));
    });
    divert(kind?.prototype, "close", (channel: object, parameters, call) =>
      afterAll(
        (message) => message.channel === channel,
        () => call(...parameters),
      ),
    );
  }
  // A shared worker's socket passes no gate, so what the worker is told must.
  const workers = new WeakMap<MessagePort, string>();
  watchWorkers("SharedWorker", (worker, script) => workers.set(worker.port, new URL(script, document.baseURI).href));
  divert(globalThis.SharedWorker && MessagePort.prototype, "postMessage", (port: MessagePort, parameters, call) => {
    const url = workers.get(port);
    if (url === undefined) return false;
    const kept = parameters.length === 1 ? [structuredClone(parameters[0])] : parameters;
    return hold(port, url, kept[0], () => call(...kept), true);
  });

  // A page that awaits its next document hears no verdict, so it leaves only after them.
  globalThis.navigation?.addEventListener("navigate", (event) => {
    const { cancelable, destination, formData, downloadRequest, navigationType } = event;
    const isPlain = cancelable && !destination.sameDocument && !formData && downloadRequest === null;
    if (!isPlain || (navigationType !== "push" && navigationType !== "replace")) return;
    const leave = (): void => location[navigationType === "push" ? "assign" : "replace"](destination.url);
    if (afterAll((message) => message.isAwaited, leave)) event.preventDefault();
  });
  listen(signal.VERDICT, (event) => {
    const [to, id, verdict] = String((event as CustomEvent).detail).split("-");
    // A page of the person's outlives a session, and may be lent to the next.
    if (manner === "while-heard" && to === "back") holding = manner;
    if (manner === "while-heard" && to === "gone") {
      holding = "never";
      for (const unsent of [...held.keys()]) settle(unsent, false);
    }
    const message = Number(to) === realm ? held.get(Number(id)) : undefined;
    if (message && verdict === "wait") message.isHeard = true;
    else if (message) settle(Number(id), verdict === "send");
  });
  return (): number => [...held.values()].filter((message) => message.isAwaited).length;
}
