// Lends the group's tabs to whichever session of the paired server is waiting for them.

import { POLL_MS } from "../api";
import { pairing, whyNotShareable } from "../pairing";
import { recover } from "./debuggees";
import { Endpoint } from "./endpoint";
import { dissolveStaleGroups, hasLeft, join, loadMembers, memberIds, turnAwayStranger } from "./group";
import { call } from "./line";
import { inTurn } from "./turns";

/** Stands in while no session is connected. */
const NOBODY = new Endpoint(() => undefined);

let endpoint = NOBODY;
let socket: WebSocket | undefined;
let isLooking = false;

async function serve(paired: Pairing): Promise<void> {
  const session = new Endpoint((message) => socket?.send(JSON.stringify(message)));
  const line = await call(paired, (text) => session.receive(JSON.parse(text)));
  if (!line) return;
  [socket, endpoint] = [line.socket, session];
  const closed = new Promise((resolve) => line.socket.addEventListener("close", resolve));
  if (line.control) await chrome.storage.session.set({ address: line.control });
  // The person may have unpaired during the greeting.
  if ((await pairing())?.key !== paired.key) line.socket.close();
  await closed;
  await inTurn(() => session.close());
  [socket, endpoint] = [undefined, NOBODY];
}

async function look(): Promise<void> {
  if (isLooking) return;
  isLooking = true;
  try {
    // Reading the storage also keeps this worker awake.
    for (let paired = await pairing(); paired; paired = await pairing()) {
      await inTurn(async () => undefined);
      await serve(paired);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  } finally {
    isLooking = false;
  }
}

async function review(tabId: number): Promise<void> {
  // A tab cannot be moved while it is dragged, and may be gone by now.
  await ((await hasLeft(tabId)) ? endpoint.takeBack(tabId) : turnAwayStranger(tabId)).catch(() => undefined);
}

async function share(tabId: number): Promise<void> {
  const refusal = whyNotShareable(await chrome.tabs.get(tabId));
  if (refusal) throw new Error(refusal);
  await join(tabId);
  try {
    await endpoint.show(tabId);
  } catch (error) {
    await endpoint.takeBack(tabId);
    throw error;
  }
}

async function unpair(): Promise<void> {
  await chrome.storage.local.remove("pairing");
  await chrome.storage.session.remove("address");
  for (const tabId of memberIds()) await endpoint.takeBack(tabId);
  socket?.close();
}

function grant(wish: Wish): Promise<void> {
  if (wish.to === "unpair") return unpair();
  return wish.to === "share" ? share(wish.tabId) : endpoint.takeBack(wish.tabId);
}

/** Must run as the worker starts: only such listeners wake it. */
export function startSharing(): void {
  void inTurn(async () => {
    await loadMembers();
    await recover(memberIds());
    for (const tabId of memberIds()) await review(tabId);
    await dissolveStaleGroups();
  });
  const reviewInTurn = (tabId: number): void => void inTurn(() => review(tabId));
  chrome.tabs.onCreated.addListener(({ id }) => reviewInTurn(id));
  chrome.tabs.onRemoved.addListener(reviewInTurn);
  chrome.tabs.onUpdated.addListener((tabId, change) => "groupId" in change && reviewInTurn(tabId));
  chrome.webNavigation.onCreatedNavigationTarget.addListener(
    ({ tabId, sourceTabId }) => void inTurn(() => endpoint.adoptPopup(tabId, sourceTabId)),
  );
  chrome.debugger.onEvent.addListener((source, method, params) => endpoint.event(source, method, params));
  // The person pressed Cancel on the browser's own bar, or the tab went where no extension may follow.
  chrome.debugger.onDetach.addListener(({ tabId }) => void inTurn(() => endpoint.takeBack(tabId)));
  // Only the popup can send these: the extension has no content script, and listens to no other sender.
  chrome.runtime.onMessage.addListener((wish, _, reply) => {
    inTurn(() => grant(wish)).then(
      () => reply(""),
      (error: Error) => reply(error.message),
    );
    return true;
  });
  chrome.storage.local.onChanged.addListener(() => {
    // A new pairing ends the session of the old one.
    socket?.close();
    void look();
  });
  chrome.alarms.onAlarm.addListener(() => void look());
  void look();
}
