// Runs Playwright MCP's tools, from the driver's own package, on one of Porthole's browsers. It decides nothing.
// It speaks the driver's framing; a message's guid names a desk.
import type { Browser } from "playwright-core";
import { Desk, type Setup } from "./desk";
import { browserTypes, listings } from "./upstream";

type DeskMethod = "check" | "find" | "pages" | "openTab" | "call";

interface Message {
  id: number;
  guid: string;
  method: DeskMethod | "listings" | "connect" | "close" | "__abort__";
  params: { id: number; engine: keyof typeof browserTypes; endpoint: string; setup: Setup };
}

let browser: Browser;
const desks = new Map<string, { desk: Promise<Desk>; last: Promise<unknown> }>();
const waiting = new Set<number>();

/** A desk has one current tab, so its calls take turns. One that is cancelled before its turn never runs. */
function atDesk({ id, guid, params }: Message, method: DeskMethod): Promise<unknown> {
  const seat = desks.get(guid) ?? { desk: Desk.open(browser, params.setup), last: Promise.resolve() };
  desks.set(guid, seat);
  waiting.add(id);
  const turn = seat.last.then(async () => {
    if (!waiting.delete(id)) return {};
    const [desk, { guest }] = [await seat.desk, params.setup];
    if (guest) await desk.keepTo([...guest.own, ...guest.seen]);
    try {
      return await desk[method](params as never);
    } finally {
      if (guest && method !== "openTab") await desk.keepTo(guest.own);
    }
  });
  seat.last = turn.catch(() => {});
  return turn;
}

async function answer(message: Message): Promise<unknown> {
  const { guid, method, params } = message;
  switch (method) {
    case "listings":
      return listings();
    case "connect":
      browser = await browserTypes[params.engine].connect(params.endpoint);
      browser.on("disconnected", () => process.exit());
      return {};
    case "close": {
      const seat = desks.get(guid);
      desks.delete(guid);
      return (await seat?.desk)?.close();
    }
    case "__abort__":
      return waiting.delete(params.id);
    default:
      return atDesk(message, method);
  }
}

function send(reply: object): void {
  const body = Buffer.from(JSON.stringify(reply));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(body.length);
  process.stdout.write(Buffer.concat([length, body]));
}

let unread = Buffer.alloc(0);
process.stdin.on("data", (chunk: Buffer) => {
  unread = Buffer.concat([unread, chunk]);
  while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32LE()) {
    const end = 4 + unread.readUInt32LE();
    const message: Message = JSON.parse(unread.toString("utf8", 4, end));
    unread = unread.subarray(end);
    answer(message).then(
      (result) => send({ id: message.id, result: result ?? {} }),
      (error: Error) => send({ id: message.id, error: { error: { name: "Error", message: String(error.message) } } }),
    );
  }
});
process.stdin.on("end", () => process.exit());
process.on("unhandledRejection", (reason) => console.error(reason));
// Upstream puts a stray rejection into the next result of every desk, so it hears of one only while there is one desk.
const emit = process.emit.bind(process) as (event: string, ...rest: unknown[]) => boolean;
process.emit = ((event: string, ...rest: unknown[]) =>
  (event === "unhandledRejection" && desks.size > 1) || emit(event, ...rest)) as typeof process.emit;
process.setMaxListeners(0);
