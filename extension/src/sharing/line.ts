// The socket to a session's relay. `driver-js/bridge/relay/extension.ts` is the other side.

import { type Greeting, proof } from "../../../driver-js/src/shared/handshake";

const GREETING_MS = 5000;

export interface Line {
  socket: WebSocket;
  /** The control page of the server that answered. */
  control?: string;
}

/** Undefined unless a relay listens, and holds the key. `take` gets each message that follows the greeting. */
export async function call({ port, key }: Pairing, take: (text: string) => void): Promise<Line | undefined> {
  // The browser delays new sockets after failed ones, but not requests.
  const probe = fetch(`http://127.0.0.1:${port}/`, { method: "HEAD", signal: AbortSignal.timeout(GREETING_MS) });
  if (!(await probe.catch(() => undefined))) return undefined;

  const socket = new WebSocket(`ws://127.0.0.1:${port}/`);
  const nonce = crypto.randomUUID();
  const giveUp = setTimeout(() => socket.close(), GREETING_MS);
  return new Promise((resolve) => {
    socket.onclose = () => resolve(undefined);
    socket.onopen = () => socket.send(JSON.stringify({ nonce }));
    socket.onmessage = async ({ data }) => {
      socket.onmessage = null;
      const theirs: Greeting = JSON.parse(data);
      if (theirs.proof !== (await proof(key, "relay", [nonce, theirs.nonce]))) return socket.close();
      socket.onmessage = (welcome) => {
        clearTimeout(giveUp);
        socket.onmessage = (message) => take(message.data);
        resolve({ socket, control: (JSON.parse(welcome.data) as Greeting).control });
      };
      socket.send(JSON.stringify({ proof: await proof(key, "extension", [nonce, theirs.nonce]) }));
    };
  });
}
