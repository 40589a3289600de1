// Holds the messages that an action sends to a WebSocket or a shared worker, until the server has judged them.
// The browser offers no way to hold these, so a page that sets out to can get around it.

import type { HeldMessage, Verdict } from "../../shared/bindings";
import * as signal from "../../shared/signals";
import { ACTION_WINDOW_MS, action, isRoutine, now } from "./causes";
import { type Callable, watchSharedWorkers } from "./intercept";
import { listen } from "./listeners";

// Taken now, because the page may replace any of them later.
const { apply } = Reflect;
const { stringify } = JSON;
const { Proxy: NativeProxy } = window;
const after = setTimeout.bind(window);

/** With nobody asking for this long, the action is over. */
const LEASE_MS = 2000;
/** Outlasts any prompt. */
const PROMPT_MS = 130_000;
const MAX_HELD = 200;
const MAX_TEXT = 20_000;

interface Held {
  /** None for the closing of a socket, which only keeps its place. */
  message?: HeldMessage;
  send(): void;
}

let mode: "open" | "holding" | "asking" | "dropping" = "open";
let until = 0;
const held: Held[] = [];
let reported = 0;
let channels = 0;

function settle(count: number, goes: boolean): void {
  for (const { message, send } of held.splice(0, count)) {
    try {
      if (goes || !message) send();
    } catch {
      // The socket has closed meanwhile.
    }
  }
  reported = 0;
}

function expire(): void {
  if (mode === "open") return;
  if (now() < until) {
    if (held.length > 0) after(expire, LEASE_MS);
    return;
  }
  settle(held.length, mode === "holding");
  mode = "open";
}

function enter(next: typeof mode, span: number): void {
  [mode, until] = [next, now() + span];
}

/** The time that a person took is not the page's, whose answer is waited for from now. */
function endPrompt(): void {
  if (mode !== "asking") return;
  action.start = now();
  enter("holding", LEASE_MS);
}

function isTyping({ key, ctrlKey, metaKey }: KeyboardEvent, target: HTMLElement): boolean {
  const takesText = target.isContentEditable || target.matches?.("input,textarea,[role=textbox]");
  const isTick = key === " " && target.matches?.("[type=checkbox],[type=radio],[type=button],[type=submit]");
  return takesText && !isTick && key !== "Enter" && !((ctrlKey || metaKey) && key === "s");
}

function onInput(event: Event): void {
  if (action.isLoad || now() - action.start > ACTION_WINDOW_MS || mode === "asking" || mode === "dropping") return;
  const target = event.composedPath()[0] as HTMLElement;
  if (event.type === "change" && event.isTrusted) return;
  if (event.type !== "keydown" || !isTyping(event as KeyboardEvent, target)) enter("holding", LEASE_MS);
  else if (held.length === 0) mode = "open";
}

/** Whether the call was taken over. */
function hold(describe: (() => HeldMessage) | undefined, send: () => void): boolean {
  expire();
  // An answer to a message keeps a conversation alive, as a clock does.
  if (mode === "open" || isRoutine() || window.event?.type === "message") return false;
  if (!describe && held.length === 0) return false;
  if (mode === "dropping" || held.length >= MAX_HELD) return true;
  if (held.push({ message: describe?.(), send }) === 1) after(expire, LEASE_MS);
  return true;
}

function textOf(data: unknown): string {
  if (typeof data === "string") return data;
  if (data instanceof ArrayBuffer || ArrayBuffer.isView(data))
    return `\0${new TextDecoder().decode(data as ArrayBuffer)}`;
  try {
    return data instanceof Blob ? "\0" : (stringify(data) ?? "");
  } catch {
    return "\0";
  }
}

/** The page may reuse its buffer. */
function copied(data: unknown): unknown {
  if (data instanceof ArrayBuffer) return data.slice(0);
  return ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice() : data;
}

function divert(
  owner: object,
  name: string,
  takeOver: (self: never, parameters: unknown[], call: Callable) => boolean,
): void {
  const methods = owner as Record<string, Callable>;
  methods[name] = new NativeProxy(methods[name] as Callable, {
    apply(target, self, parameters) {
      const call = (...given: unknown[]): unknown => apply(target, self, given);
      return takeOver(self as never, parameters, call) ? undefined : call(...parameters);
    },
  });
}

export function holdMessages(): void {
  divert(WebSocket.prototype, "send", (socket: WebSocket, [data], call) => {
    channels = 1;
    if (mode === "open" || socket.readyState !== 1) return false;
    const kept = copied(data);
    const describe = (): HeldMessage => ({ url: socket.url, text: textOf(kept).slice(0, MAX_TEXT), toWorker: false });
    return hold(describe, () => call(kept));
  });
  divert(WebSocket.prototype, "close", (_, parameters, call) => hold(undefined, () => call(...parameters)));
  // A shared worker's requests pass no gate, so what it is told must.
  if (window.SharedWorker) {
    const workers = new WeakMap<MessagePort, string>();
    watchSharedWorkers((worker, script) => {
      workers.set(worker.port, new URL(script, document.baseURI).href);
      channels = 1;
    });
    divert(MessagePort.prototype, "postMessage", (port: MessagePort, parameters, call) => {
      const url = mode === "open" ? undefined : workers.get(port);
      if (url === undefined) return false;
      const describe = (): HeldMessage => ({ url, text: textOf(parameters[0]).slice(0, MAX_TEXT), toWorker: true });
      return hold(describe, () => call(...parameters));
    });
  }

  for (const type of ["pointerdown", "keydown", "change"]) listen(type, onInput, true);
  listen(signal.START_ACTION, () => {
    if (mode === "dropping") mode = "open";
  });
  // Nobody can judge them any more, and the page may have done with its server only after them.
  const leave = (): void => {
    if (mode !== "holding") return;
    until = 0;
    expire();
  };
  listen("pagehide", leave, true);
  listen(signal.ASK_MESSAGES, () => {
    endPrompt();
    if (mode === "holding") until = now() + LEASE_MS;
    reported = held.length;
    if (channels === 0) return;
    const messages = held.flatMap(({ message }) => message ?? []);
    dispatchEvent(new CustomEvent(signal.MESSAGES, { detail: stringify(messages) }));
  });
  listen(signal.JUDGE_MESSAGES, (event) => {
    const verdict = (event as CustomEvent<Verdict>).detail;
    if (mode === "open") return;
    endPrompt();
    if (verdict !== "wait") settle(verdict === "send" ? reported : held.length, verdict !== "drop");
    const next = { send: "holding", wait: "asking", drop: "dropping", end: "open" } as const;
    enter(next[verdict], verdict === "wait" ? PROMPT_MS : LEASE_MS);
  });
}
