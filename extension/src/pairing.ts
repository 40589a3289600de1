// Which server the extension follows. The address is kept in memory only, and goes with the browser.
import { ControlApi } from "./api";

export async function paired(): Promise<ControlApi | undefined> {
  return ControlApi.at((await chrome.storage.session.get("address")).address);
}

/** Keeps an address if a control page answers there. */
export async function pair(address: string): Promise<boolean> {
  if (!(await ControlApi.at(address)?.state())) return false;
  await chrome.storage.session.set({ address });
  return true;
}

/** Takes the address of a control page that is open in a tab. */
export async function pairWithOpenTab(): Promise<void> {
  for (const { url } of await chrome.tabs.query({ url: "http://127.0.0.1/*" })) {
    if (url && (await pair(url))) return;
  }
}
