// A model on loopback that makes the calls that a test tells it to. It is also the client's proxy, and lets nothing out.
import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Dialect, ToolCall } from "./dialects.ts";

interface Turn {
  request: unknown;
  response: ServerResponse;
}

export class ScriptedModel {
  /** What the client tried to reach besides. */
  readonly strays: string[] = [];
  private readonly server = createServer((request, response) => this.receive(request, response));
  private readonly arrivals = new EventEmitter();
  private turn = this.nextTurn();
  private calls = 0;

  constructor(private readonly dialect: Dialect) {}

  /** Returns its address. */
  async listen(): Promise<string> {
    this.server.on("connect", (request, socket) => {
      this.strays.push(request.url ?? "");
      socket.destroy();
    });
    await once(this.server.listen(0, "127.0.0.1").unref(), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** The client's first request, with the tools that it offers. */
  async opening(): Promise<string> {
    return JSON.stringify((await this.turn).request);
  }

  /** Returns the result as the model gets it. */
  async call(tool: string, input: object): Promise<string> {
    await this.answer({ id: `call_${++this.calls}`, tool, input });
    return this.dialect.result((await this.turn).request) ?? "";
  }

  finish(): Promise<void> {
    return this.answer(undefined);
  }

  private async nextTurn(): Promise<Turn> {
    return (await once(this.arrivals, "turn"))[0];
  }

  private async answer(call: ToolCall | undefined): Promise<void> {
    const { response } = await this.turn;
    this.turn = this.nextTurn();
    const events = this.dialect.turn(call);
    const lines = events.map(
      (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
    );
    response.writeHead(200, { "content-type": "text/event-stream" }).end(lines.join(""));
  }

  private async receive(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = request.url ?? "";
    if (!url.startsWith("/")) this.strays.push(url);
    if (this.dialect.path.test(url)) this.arrivals.emit("turn", { request: await json(request), response });
    else response.writeHead(404).end();
  }
}
