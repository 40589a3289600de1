// Runs Playwright MCP's tools, from the driver's own package, on one of Porthole's browsers. It decides nothing.
// It speaks the driver's framing; a message's guid names a client.
import type { Browser } from "playwright-core";
import { ClientTools, type Setup } from "./client-tools";
import { browserTypes } from "./upstream";

type ClientMethod = "check" | "find" | "pages" | "openTab" | "noteReset" | "call";

interface Message {
  id: number;
  guid: string;
  method: ClientMethod | "connect" | "close" | "__abort__";
  params: { id: number; engine: keyof typeof browserTypes; endpoint: string; setup: Setup };
}

let browser: Browser;
const clients = new Map<string, { tools: Promise<ClientTools>; last: Promise<unknown> }>();
const waiting = new Set<number>();

/** A client has one current tab, so its calls take turns. One that is cancelled before its turn never runs. */
function inTurn({ id, guid, params }: Message, method: ClientMethod): Promise<unknown> {
  const client = clients.get(guid) ?? { tools: ClientTools.open(browser, params.setup), last: Promise.resolve() };
  clients.set(guid, client);
  waiting.add(id);
  const turn = client.last.then(async () => {
    if (!waiting.delete(id)) return {};
    const [tools, { attached }] = [await client.tools, params.setup];
    if (attached) await tools.keepTo([...attached.own, ...attached.seen]);
    try {
      return await tools[method](params as never);
    } finally {
      if (attached && method !== "openTab") await tools.keepTo(attached.own);
    }
  });
  client.last = turn.catch(() => {});
  return turn;
}

async function answer(message: Message): Promise<unknown> {
  const { guid, method, params } = message;
  switch (method) {
    case "connect":
      browser = await browserTypes[params.engine].connect(params.endpoint);
      browser.on("disconnected", () => process.exit());
      return {};
    case "close": {
      const client = clients.get(guid);
      clients.delete(guid);
      return (await client?.tools)?.close();
    }
    case "__abort__":
      return waiting.delete(params.id);
    default:
      return inTurn(message, method);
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
// Upstream puts a stray rejection into the next result of every client, so it hears of one only while there is one client.
const emit = process.emit.bind(process) as (event: string, ...rest: unknown[]) => boolean;
process.emit = ((event: string, ...rest: unknown[]) =>
  (event === "unhandledRejection" && clients.size > 1) || emit(event, ...rest)) as typeof process.emit;
process.setMaxListeners(0);
