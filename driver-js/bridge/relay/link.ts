// The relay's two sockets: one to the person's browser, and one that the driver connects to.
import { randomUUID } from "node:crypto";
import { type EventEmitter, once } from "node:events";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { join } from "node:path";

/** What CDP's and WebDriver BiDi's messages have in common. */
export interface Message<Params = object> {
  id?: number;
  method?: string;
  params?: Params;
  result?: unknown;
  error?: unknown;
  sessionId?: string;
  type?: string;
}

export interface Socket extends EventEmitter {
  send(text: string): void;
  close(): void;
}

export type Server = EventEmitter & { address(): AddressInfo; close(): void };

export interface Library {
  ws: new (address: string, options: object) => Socket;
  wsServer: new (options: object) => Server;
}

/** The driver counts its own ids up from 1. */
const FIRST_OWN_ID = 1_000_000_000;
export const LIMITS = { maxPayload: 256 << 20, perMessageDeflate: false };

export async function dial(library: Library, address: string): Promise<Socket> {
  const browser = new library.ws(address, { ...LIMITS, followRedirects: true });
  await once(browser, "open");
  return browser;
}

export class Link<Params> {
  fromDriver = (message: Message<Params>): void => this.toBrowser(message);
  fromBrowser = (message: Message<Params>): void => this.toDriver(message);
  /** Runs before the relay ends. */
  leave = async (): Promise<unknown> => undefined;
  private driver?: Socket;
  private readonly asked = new Map<number | undefined, (answer: Message) => void>();
  private nextId = FIRST_OWN_ID;

  private constructor(
    private readonly library: Library,
    private readonly browser: Socket,
  ) {
    browser.on("close", () => process.exit());
    browser.on("message", (text: Buffer) => {
      const message: Message<Params> = JSON.parse(text.toString());
      const take = this.asked.get(message.id);
      this.asked.delete(message.id);
      if (take) take(message as Message);
      else this.fromBrowser(message);
    });
  }

  /** The driver's package brings the WebSocket library. */
  static async to<Params>(address: string, driverPackage: string, reach: typeof dial): Promise<Link<Params>> {
    const library: Library = createRequire(join(driverPackage, "cli.js"))("./lib/utilsBundle");
    return new Link(library, await reach(library, address));
  }

  /** Takes one connection, at an address that nobody can guess. */
  async listen(suffix: string): Promise<string> {
    const path = `/${randomUUID()}`;
    const server = new this.library.wsServer({ ...LIMITS, host: "127.0.0.1", port: 0, path: path + suffix });
    server.once("connection", (driver: Socket) => {
      server.close();
      this.driver = driver;
      driver.on("message", (text: Buffer) => this.fromDriver(JSON.parse(text.toString())));
      driver.on("close", () => void this.end());
    });
    await once(server, "listening");
    return `ws://127.0.0.1:${server.address().port}${path}`;
  }

  get hasDriver(): boolean {
    return this.driver !== undefined;
  }

  async end(): Promise<void> {
    await this.leave();
    process.exit();
  }

  toDriver(message: Message<unknown>): void {
    this.driver?.send(JSON.stringify(message));
  }

  toBrowser(message: Message<unknown>): void {
    this.browser.send(JSON.stringify(message));
  }

  /** A command of the relay's own, whose answer the driver never sees. */
  ask(method: string, params: object = {}, sessionId?: string): Promise<Message> {
    const id = this.nextId++;
    this.toBrowser({ id, method, params, sessionId });
    return new Promise((resolve) => this.asked.set(id, resolve));
  }
}
