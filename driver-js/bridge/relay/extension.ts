// An extension cannot listen, so here the browser's side calls us. From then on it speaks as a debugging port would.
// The port is the pairing's, and is held for as long as the session lasts: one session at a time has the shared tabs.
import { randomUUID } from "node:crypto";
import { on, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Greeting, proof } from "../../src/shared/handshake";
import { LIMITS, type Library, type Server, type Socket } from "./link";

/** Less than the server waits for us, so that the port is free by its next try. */
const PATIENCE_MS = 25_000;
/** For the relay of a session that has just closed to end. */
const PORT_WAIT_MS = 2000;

async function listen(library: Library, port: number, origin: string | null): Promise<Server> {
  const verifyClient = (caller: { origin?: string }): boolean => caller.origin === origin;
  const deadline = Date.now() + PORT_WAIT_MS;
  for (;;) {
    const server = new library.wsServer({ ...LIMITS, host: "127.0.0.1", port, verifyClient });
    try {
      await once(server, "listening");
      return server;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

async function holdsKey(socket: Socket, key: string): Promise<boolean> {
  const messages = on(socket, "message");
  const hear = async (): Promise<Greeting> => JSON.parse(String((await messages.next()).value[0]));
  try {
    const nonces: [unknown, string] = [(await hear()).nonce, randomUUID()];
    socket.send(JSON.stringify({ nonce: nonces[1], proof: await proof(key, "relay", nonces) }));
    return (await hear()).proof === (await proof(key, "extension", nonces));
  } catch {
    return false;
  } finally {
    await messages.return?.();
  }
}

/** `address` has the port, and in its query the `key`, the extension's `origin` and the `control` page. */
export async function awaitExtension(library: Library, address: string): Promise<Socket> {
  const { port, searchParams: given } = new URL(address);
  const key = given.get("key");
  if (!key) throw new Error("no key");
  const server = await listen(library, Number(port), given.get("origin"));
  return new Promise((resolve, reject) => {
    let isTaken = false;
    setTimeout(() => reject(new Error("no extension")), PATIENCE_MS);
    server.on("connection", async (socket: Socket) => {
      // A close follows each error.
      socket.on("error", () => undefined);
      if (!(await holdsKey(socket, key)) || isTaken) return socket.close();
      isTaken = true;
      socket.send(JSON.stringify({ control: given.get("control") ?? undefined } satisfies Greeting));
      resolve(socket);
    });
  });
}
