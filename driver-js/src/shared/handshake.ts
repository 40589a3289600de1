// How the extension and the relay show each other that they hold the pairing's key, without sending it.
// Any local program may listen at the relay's port, or connect to it.
//
//   extension: { nonce }    relay: { nonce, proof }    extension: { proof }    relay: { control }

export interface Greeting {
  nonce?: string;
  proof?: string;
  /** The control page's address, which is new at each start. */
  control?: string;
}

/** Each nonce serves one connection, so comparing a proof in plain time gives nothing away. */
export async function proof(key: string, by: "relay" | "extension", nonces: [unknown, unknown]): Promise<string> {
  const bytes = (text: string) => new TextEncoder().encode(text);
  const secret = await crypto.subtle.importKey("raw", bytes(key), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signed = await crypto.subtle.sign("HMAC", secret, bytes(JSON.stringify([by, ...nonces])));
  return btoa(String.fromCharCode(...new Uint8Array(signed)));
}
