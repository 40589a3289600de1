// Counts the WebSockets that still owe an answer to a message that an action sent.
// No protocol is known here, so an answer is over when the page has changed, is not busy, and hears no more.

import * as signal from "../../shared/signals";
import { ACTION_WINDOW_MS, action, isRoutine, now } from "./causes";
import { observe } from "./intercept";
import { listen } from "./listeners";
import type { Deferral } from "./messages";
import { type Progress, watchProgress } from "./progress";

// Taken now, because the page may replace any of them later.
const { apply, construct } = Reflect;
const { Proxy: NativeProxy, WebSocket: NativeSocket } = window;
const { addEventListener } = EventTarget.prototype;
const after = setTimeout.bind(window);

const MAX_ANSWER_MS = 4000;
/** For an answer that changes the page. */
const FIRST_WAIT_MS = 2000;
/** As the page loads, and on a socket that talks all the time. */
const SHORT_WAIT_MS = 1000;
/** Between the messages of one answer, and for a kind of message that got no answer the last time. */
const QUIET_MS = 500;
/** Once the page has said that it is done, or a socket has opened. */
const BRIEF_MS = 100;
const MAX_SHAPES = 100;

interface Exchange {
  shape: string;
  began: number;
  wait: number;
  isChatty: boolean;
  /** The first and the last message of the answer. */
  heard?: { first: number; last: number };
  /** The kinds of message that came in its last second. */
  late: string[];
  progress: Progress;
}

interface Channel {
  /** How often each kind of message has come unasked. One that recurs is a heartbeat. */
  unasked: Map<string, number>;
  /** When the last three other messages came unasked. */
  chatter: number[];
  unanswered: Set<string>;
  connectsUntil: number;
  exchange?: Exchange;
}

/** Equal for messages that differ only in their counters and times. */
function shapeOf(data: unknown): string {
  if (typeof data === "string") return data.slice(0, 200).replace(/\d+/g, "0").slice(0, 60);
  const size = (data as ArrayBuffer)?.byteLength ?? (data as Blob)?.size;
  return size > 16 ? "binary" : `${size} bytes`;
}

function noteUnasked({ unasked }: Channel, shape: string): void {
  if (unasked.size >= MAX_SHAPES) unasked.clear();
  unasked.set(shape, (unasked.get(shape) ?? 0) + 1);
}

/** While a held message is sent: whether the action had sent it. */
let resumed: boolean | undefined;

export const deferMessage: Deferral = () => {
  const heldAt = now();
  const isAwaited = heldAt - action.start < ACTION_WINDOW_MS && !isRoutine() && window.event?.type !== "message";
  const resume = (send: () => void): void => {
    // The time that a person took is not the page's, whose answer is waited for from now.
    if (isAwaited && now() - heldAt > SHORT_WAIT_MS) action.start = now();
    resumed = isAwaited;
    try {
      send();
    } finally {
      resumed = undefined;
    }
  };
  return { isAwaited, resume };
};

export function watchSockets(): () => string {
  const channels = new WeakMap<object, Channel>();
  const awaited = new Set<Channel>();
  let overdue = 0;

  const end = (channel: Channel): void => {
    channel.exchange?.progress.stop();
    channel.exchange = undefined;
    channel.connectsUntil = 0;
    awaited.delete(channel);
  };
  /** Ends the wait for a socket that owes nothing more. */
  const review = (channel: Channel): void => {
    if (!channel.exchange) {
      if (now() >= channel.connectsUntil) end(channel);
      return;
    }
    const { shape, began, wait, isChatty, heard, late, progress } = channel.exchange;
    const [age, state] = [now() - began, progress.state()];
    const isShown = heard !== undefined && progress.changedAt >= heard.first;
    const goesOn = heard !== undefined && now() - heard.last < (state === "done" ? BRIEF_MS : QUIET_MS);
    const isAtWork = state === "busy" || (goesOn && !(isChatty && age > SHORT_WAIT_MS));
    if (age < MAX_ANSWER_MS && (isAtWork || (!isShown && age < wait))) return;
    if (isAtWork) overdue++;
    // What still recurs by then is a heartbeat, which must not pass for the answer to the next action too.
    if (isAtWork && state !== "busy") for (const kind of late) noteUnasked(channel, kind);
    if (isShown) channel.unanswered.delete(shape);
    else if (channel.unanswered.size < MAX_SHAPES) channel.unanswered.add(shape);
    end(channel);
  };
  const isActionsDoing = (socket: WebSocket): boolean =>
    (resumed ?? (now() - action.start < ACTION_WINDOW_MS && !isRoutine())) &&
    // Other sites' chat boxes and analytics connect as a page loads.
    (!action.isLoad || new URL(socket.url).hostname === location.hostname);

  const hear = (channel: Channel, data: unknown): void => {
    const shape = shapeOf(data);
    if ((channel.unasked.get(shape) ?? 0) >= 2 && shape !== "binary") return;
    review(channel);
    const { exchange } = channel;
    if (exchange) {
      exchange.heard = { first: exchange.heard?.first ?? now(), last: now() };
      const isLate = now() - exchange.began > MAX_ANSWER_MS - SHORT_WAIT_MS;
      if (isLate && exchange.late.length < MAX_SHAPES) exchange.late.push(shape);
    } else {
      noteUnasked(channel, shape);
      channel.chatter = [...channel.chatter.slice(-2), now()];
    }
  };
  const adopt = (socket: WebSocket): Channel => {
    const channel: Channel = { unasked: new Map(), chatter: [], unanswered: new Set(), connectsUntil: 0 };
    channels.set(socket, channel);
    const on = (type: string, listener: (event: MessageEvent) => unknown): unknown =>
      apply(addEventListener, socket, [type, listener]);
    on("message", ({ data }) => hear(channel, data));
    on("open", () => (channel.connectsUntil &&= now() + BRIEF_MS));
    on("close", () => end(channel));
    return channel;
  };

  observe(NativeSocket.prototype, "send", (self, [data]) => {
    const socket = self as WebSocket;
    const channel = channels.get(socket) ?? adopt(socket);
    const isReply = window.event?.type === "message" && window.event.target === socket;
    if (isReply || !isActionsDoing(socket)) return;
    review(channel);
    if (channel.exchange) return;
    const shape = shapeOf(data);
    const wait = channel.unanswered.has(shape) ? QUIET_MS : action.isLoad ? SHORT_WAIT_MS : FIRST_WAIT_MS;
    const isChatty = channel.chatter.filter((at) => now() - at < 3 * QUIET_MS).length === 3;
    channel.exchange = { shape, began: now(), wait, isChatty, late: [], progress: watchProgress() };
    awaited.add(channel);
    // Nobody may ask again, and the page must not stay observed.
    after(channel.exchange.progress.stop, MAX_ANSWER_MS);
  });
  window.WebSocket = NativeSocket.prototype.constructor = new NativeProxy(NativeSocket, {
    construct(target, parameters, derived) {
      const socket = construct(target, parameters, derived) as WebSocket;
      const channel = adopt(socket);
      if (isActionsDoing(socket)) {
        channel.connectsUntil = now() + SHORT_WAIT_MS;
        awaited.add(channel);
      }
      return socket;
    },
  });
  listen(signal.START_ACTION, () => {
    awaited.forEach(end);
    overdue = 0;
  });
  return () => {
    awaited.forEach(review);
    return `${awaited.size} ${overdue}`;
  };
}
