// The tabs that the debugger is attached to, and the requests that are held in them.
// The browser sends whatever is held when the debugger leaves, so that is failed first.

import { VERDICT } from "../../../driver-js/src/shared/signals";

export interface TargetInfo {
  targetId: string;
  openerId?: string;
}

export interface Debuggee {
  tabId: number;
  target: TargetInfo;
  /** The sessions of its workers, and of its frames from other sites. */
  children: Set<string>;
  /** When the debugger was attached. */
  since: number;
  /** When the agent last sent it input. */
  lastInput: number;
}

const FAREWELL_MS = 200;

export const debuggees = new Map<number, Debuggee>();
const held = new Map<string, HeldRequest>();

/** The debugger outlives a worker that is stopped, and the next worker must know what it holds. */
function saveHeld(): void {
  void chrome.storage.session.set({ held: [...held.values()] });
}

export function noteHeld(request: HeldRequest): void {
  held.set(`${request.source.tabId} ${request.requestId}`, request);
  saveHeld();
}

export function noteDecided(tabId: number, requestId: string): void {
  if (held.delete(`${tabId} ${requestId}`)) saveHeld();
}

export async function fail({ source, requestId }: HeldRequest): Promise<void> {
  await chrome.debugger.sendCommand(source, "Fetch.failRequest", { requestId, errorReason: "Aborted" }).catch(() => {});
  noteDecided(source.tabId, requestId);
}

export async function failHeld(tabId: number): Promise<void> {
  await Promise.all([...held.values()].filter(({ source }) => source.tabId === tabId).map(fail));
}

export async function targetOf(tabId: number): Promise<TargetInfo> {
  const { targetInfo } = (await chrome.debugger.sendCommand({ tabId }, "Target.getTargetInfo")) as {
    targetInfo: TargetInfo;
  };
  return targetInfo;
}

export async function attach(tabId: number): Promise<Debuggee> {
  await chrome.debugger.attach({ tabId }, "1.3");
  const debuggee = {
    tabId,
    target: await targetOf(tabId),
    children: new Set<string>(),
    since: Date.now(),
    lastInput: 0,
  };
  debuggees.set(tabId, debuggee);
  return debuggee;
}

export async function detach(tabId: number): Promise<void> {
  const sessions = [undefined, ...(debuggees.get(tabId)?.children ?? [])];
  debuggees.delete(tabId);
  await failHeld(tabId);
  // The page's hooks would otherwise hold the person's own socket messages for a verdict. A dialog blocks this.
  const expression = `dispatchEvent(new CustomEvent("${VERDICT}", { detail: "gone" }))`;
  const told = sessions.map((sessionId) =>
    chrome.debugger.sendCommand({ tabId, sessionId }, "Runtime.evaluate", { expression }),
  );
  await Promise.race([Promise.allSettled(told), new Promise((resolve) => setTimeout(resolve, FAREWELL_MS))]);
  await chrome.debugger.detach({ tabId }).catch(() => undefined);
}

/** Lets go of what a stopped worker left attached. */
export async function recover(tabIds: number[]): Promise<void> {
  await Promise.all(((await chrome.storage.session.get("held")).held ?? []).map(fail));
  await Promise.all(tabIds.map(detach));
  saveHeld();
}
