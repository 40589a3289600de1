// Which server the extension works with. Only the person's click in the popup chooses one.
//
// The control page's address is kept in memory, and is new at each start of the server. The pairing is kept on disk,
// so that a restarted server can be found, and can then give its new address.
import { ControlApi } from "./api";

/** Firefox has no debugger for extensions. */
export const CAN_SHARE = "debugger" in chrome;

export async function followed(): Promise<ControlApi | undefined> {
  return ControlApi.at((await chrome.storage.session.get("address")).address);
}

export async function pairing(): Promise<Pairing | undefined> {
  return (await chrome.storage.local.get("pairing")).pairing;
}

/** Throws in words for the person. `src/control/pairing.rs` is the other side. */
export async function pair(address: string): Promise<void> {
  if (!(await ControlApi.at(address)?.state()))
    throw new Error("No control page answers at this address. It needs the part after the #, too.");
  await chrome.storage.session.set({ address: address.trim() });
  if (!CAN_SHARE) return;
  const { origin, hash } = new URL(address);
  const headers = { authorization: `Bearer ${hash.replace("#porthole-", "")}` };
  const response = await fetch(`${origin}/api/pairing`, { method: "POST", headers });
  // A server that was started without --extension has only questions for us.
  if (response.status === 404) return;
  if (!response.ok) throw new Error(`Porthole refused to pair. ${await response.text()}`);
  const { port, key }: Pairing = await response.json();
  await chrome.storage.local.set({ pairing: { port: Number(port), key } });
}

export function whyNotShareable({ url = "", incognito }: ChromeTab): string | undefined {
  if (ControlApi.at(url)) return "The control page is for you alone.";
  if (incognito) return "A private tab cannot be shared.";
  return /^https?:/.test(url) ? undefined : "Only a web page can be shared.";
}
