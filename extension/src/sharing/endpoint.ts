// Poses as the debugging port of a browser that has only the group's tabs, so that the `attach` lane works unchanged.
// `chrome.debugger` gives one session for each tab and none for the browser; the rest is played here.

import { BLOCKED_POPUP_MARK, INPUT_MARK, MESSAGES_MARK } from "../../../driver-js/src/shared/bindings";
import { attach, type Debuggee, debuggees, detach, fail, failHeld, noteDecided, noteHeld, targetOf } from "./debuggees";
import { join, leave, memberIds } from "./group";
import { inTurn } from "./turns";

interface Params {
  targetId?: string;
  sessionId?: string;
  requestId?: string;
  timestamp?: number;
  args?: { value?: unknown }[];
}

export interface Command {
  id: number;
  method: string;
  params?: Params;
  sessionId?: string;
}

/** What a tab's session could learn of other tabs and other sites. */
const BEYOND_THE_TAB = /^Target\.(?!setAutoAttach$|detachFromTarget$)|^(Storage|Network|Page)\.\w*Cookies?$/;
const NO_THROTTLE = { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
const BROWSER_SESSION = "browser-";
/** Only spares the person's own popups a visit: the server gives back each one that no call of the agent's opened. */
const POPUP_AFTER_INPUT_MS = 10_000;

function protocolError(error: Error): object {
  try {
    return JSON.parse(error.message);
  } catch {
    return { code: -32000, message: error.message };
  }
}

/** The browser repeats a page's console to each new debugger, with what our scripts reported during an earlier loan. */
function isStaleReport({ since }: Debuggee, { timestamp = since, args }: Params): boolean {
  const line = String(args?.[0]?.value);
  return timestamp < since && [INPUT_MARK, MESSAGES_MARK, BLOCKED_POPUP_MARK].some((mark) => line.startsWith(mark));
}

export class Endpoint {
  /** The sessions that get a tab's events. */
  private readonly mainSessions = new Map<Debuggee, string>();
  /** Further sessions that the driver asked for. They share the tab's one, and get no events. */
  private readonly aliases = new Map<string, { tab: Debuggee; throttles: boolean }>();
  private readonly opened = new Set<number>();
  private isListening = false;

  constructor(private readonly send: (message: object) => void) {}

  receive(command: Command): void {
    const { id, sessionId } = command;
    const isBrowsers = !sessionId || sessionId.startsWith(BROWSER_SESSION);
    (isBrowsers ? this.asBrowser(command) : this.asTab(command, sessionId)).then(
      (result) => this.send({ id, sessionId, result: result ?? {} }),
      (error) => this.send({ id, sessionId, error: protocolError(error) }),
    );
  }

  event(source: DebuggerSession, method: string, params: Params = {}): void {
    const tab = debuggees.get(source.tabId);
    const main = tab && this.mainSessions.get(tab);
    const paused = method === "Fetch.requestPaused" ? { source, requestId: params.requestId ?? "" } : undefined;
    if (!tab || !main) return void (paused && fail(paused));
    if (method === "Runtime.consoleAPICalled" && isStaleReport(tab, params)) return;
    if (paused) noteHeld(paused);
    if (method === "Target.attachedToTarget") tab.children.add(params.sessionId ?? "");
    if (method === "Target.detachedFromTarget") tab.children.delete(params.sessionId ?? "");
    this.send({ sessionId: source.sessionId ?? main, method, params });
  }

  /** Shows the driver a tab of the group. */
  async show(tabId: number, opener?: Debuggee): Promise<Debuggee | undefined> {
    if (!this.isListening || debuggees.has(tabId)) return undefined;
    const tab = await attach(tabId);
    const sessionId = crypto.randomUUID();
    this.mainSessions.set(tab, sessionId);
    // An opener tells the server that the person did not share this one.
    const targetInfo = { ...tab.target, openerId: opener?.target.targetId };
    this.send({ method: "Target.attachedToTarget", params: { sessionId, targetInfo, waitingForDebugger: false } });
    return tab;
  }

  /** From here on no command reaches the tab, and none of its events leaves. */
  async hide(tabId: number): Promise<void> {
    const tab = debuggees.get(tabId);
    if (!tab) return;
    const params = { sessionId: this.mainSessions.get(tab), targetId: tab.target.targetId };
    this.mainSessions.delete(tab);
    for (const [name, alias] of this.aliases) if (alias.tab === tab) this.aliases.delete(name);
    this.send({ method: "Target.detachedFromTarget", params });
    await detach(tabId);
  }

  async takeBack(tabId: number): Promise<void> {
    await this.hide(tabId);
    await leave(tabId);
  }

  async adoptPopup(tabId: number, openerId: number): Promise<void> {
    const opener = debuggees.get(openerId);
    if (!opener || !(this.opened.has(openerId) || Date.now() - opener.lastInput < POPUP_AFTER_INPUT_MS)) return;
    await join(tabId);
    this.opened.add(tabId);
    await this.show(tabId, opener).catch(() => this.takeBack(tabId));
  }

  /** The tabs stay shared, for the next session. */
  async close(): Promise<void> {
    this.isListening = false;
    await Promise.all([...debuggees.keys()].map((tabId) => this.hide(tabId)));
  }

  private async asBrowser({ method, params = {} }: Command): Promise<object | undefined> {
    const tabs = [...this.mainSessions.keys()];
    const named = (): Debuggee => {
      const tab = tabs.find(({ target }) => target.targetId === params.targetId);
      if (!tab) throw new Error("No target with given id found");
      return tab;
    };
    switch (method) {
      case "Browser.getVersion": {
        const { userAgent } = navigator;
        return { protocolVersion: "1.3", product: /Chrome\/[\d.]+/.exec(userAgent)?.[0] ?? "", userAgent };
      }
      case "Target.setAutoAttach":
        return inTurn(() => this.showAll());
      case "Target.getTargetInfo":
        return {};
      case "Target.getTargets":
        return { targetInfos: await Promise.all(tabs.map(({ tabId }) => targetOf(tabId))) };
      case "Target.attachToBrowserTarget":
        return { sessionId: BROWSER_SESSION + crypto.randomUUID() };
      case "Target.attachToTarget": {
        const sessionId = crypto.randomUUID();
        this.aliases.set(sessionId, { tab: named(), throttles: false });
        return { sessionId };
      }
      case "Target.detachFromTarget":
        return this.dropAlias(params.sessionId ?? "");
      case "Target.createTarget":
        return inTurn(() => this.open());
      case "Target.closeTarget":
        return inTurn(() => this.closeTab(named().tabId));
      case "Storage.getCookies":
        return { cookies: await this.cookiesOf(tabs) };
      default:
        throw new Error(`${method} is not possible through the extension`);
    }
  }

  private async asTab({ method, params }: Command, sessionId: string): Promise<object | undefined> {
    const alias = this.aliases.get(sessionId);
    const owns = ([tab, main]: [Debuggee, string]): boolean => main === sessionId || tab.children.has(sessionId);
    const tab = alias?.tab ?? [...this.mainSessions].find(owns)?.[0];
    if (!tab) throw new Error("Session with given id not found.");
    const { tabId } = tab;
    if (method === "Porthole.giveBack") return void inTurn(() => this.takeBack(tabId));
    if (method === "Target.getTargetInfo") return { targetInfo: await targetOf(tabId) };
    if (BEYOND_THE_TAB.test(method)) throw new Error(`${method} is not possible through the extension`);
    // It is on already, and an alias's buffer sizes would replace the driver's.
    if (alias && method === "Network.enable") return {};
    if (alias && method === "Network.emulateNetworkConditions") alias.throttles = true;
    if (method.startsWith("Input.")) tab.lastInput = Date.now();
    if (/^Fetch\.(continue|fail|fulfill)Request$/.test(method)) noteDecided(tabId, params?.requestId ?? "");
    const session = { tabId, sessionId: tab.children.has(sessionId) ? sessionId : undefined };
    return chrome.debugger.sendCommand(session, method, params);
  }

  private async showAll(): Promise<undefined> {
    this.isListening = true;
    for (const tabId of memberIds()) await this.show(tabId).catch(() => this.takeBack(tabId));
  }

  private async dropAlias(sessionId: string): Promise<object | undefined> {
    const alias = this.aliases.get(sessionId);
    this.aliases.delete(sessionId);
    if (!alias?.throttles) return {};
    return chrome.debugger.sendCommand({ tabId: alias.tab.tabId }, "Network.emulateNetworkConditions", NO_THROTTLE);
  }

  private async open(): Promise<object> {
    const url = "about:blank";
    // A browser may have no window, as on macOS.
    const inNewWindow = async (): Promise<ChromeTab> => (await chrome.windows.create({ url, focused: false })).tabs[0];
    const { id } = await chrome.tabs.create({ url, active: false }).catch(inNewWindow);
    await join(id);
    this.opened.add(id);
    return { targetId: (await this.show(id))?.target.targetId };
  }

  private async closeTab(tabId: number): Promise<object> {
    // A browser exits with its last tab.
    if ((await chrome.tabs.query({})).length === 1) await chrome.tabs.create({});
    await failHeld(tabId);
    // As at a debugging port, the page gets no say.
    const targetId = debuggees.get(tabId)?.target.targetId;
    await chrome.debugger.sendCommand({ tabId }, "Target.closeTarget", { targetId }).catch(() => undefined);
    await this.takeBack(tabId);
    return { success: true };
  }

  /** Those of the pages that are open, and no other site's. The server masks their values. */
  private async cookiesOf(tabs: Debuggee[]): Promise<object[]> {
    const ask = ({ tabId }: Debuggee) => chrome.debugger.sendCommand({ tabId }, "Network.getCookies").catch(() => ({}));
    const answers = (await Promise.all(tabs.map(ask))) as { cookies?: object[] }[];
    return [...new Map(answers.flatMap(({ cookies = [] }) => cookies).map((it) => [JSON.stringify(it), it])).values()];
  }
}
