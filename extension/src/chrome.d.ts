// The few parts of the extension API that are used here, and what we store and send through it.

interface Pairing {
  port: number;
  key: string;
}

interface HeldRequest {
  source: DebuggerSession;
  requestId: string;
}

/** What the popup asks of the worker. The answer is a problem in words, or empty. */
type Wish = { to: "share" | "take back"; tabId: number } | { to: "unpair" };

interface DebuggerSession {
  tabId: number;
  sessionId?: string;
}

interface ChromeTab {
  id: number;
  windowId: number;
  groupId: number;
  incognito: boolean;
  title?: string;
  url?: string;
}

interface ChromeEvent<Parameters extends unknown[] = []> {
  addListener(listener: (...parameters: Parameters) => void): void;
}

interface ChromeStorage<Items> {
  get<Key extends keyof Items>(key: Key): Promise<Partial<Pick<Items, Key>>>;
  set(items: Partial<Items>): Promise<void>;
  remove(key: keyof Items): Promise<void>;
  onChanged: ChromeEvent<[changes: object]>;
}

declare const chrome: {
  action: {
    setBadgeText(details: { text: string }): Promise<void>;
    setBadgeBackgroundColor(details: { color: string }): Promise<void>;
  };
  alarms: { create(name: string, when: { periodInMinutes: number }): Promise<void>; onAlarm: ChromeEvent };
  debugger: {
    attach(tab: DebuggerSession, version: string): Promise<void>;
    detach(tab: DebuggerSession): Promise<void>;
    sendCommand(session: DebuggerSession, method: string, params?: object): Promise<object | undefined>;
    onEvent: ChromeEvent<[source: DebuggerSession, method: string, params?: object]>;
    onDetach: ChromeEvent<[source: DebuggerSession]>;
  };
  runtime: {
    sendMessage(wish: Wish): Promise<string>;
    onMessage: ChromeEvent<[wish: Wish, sender: unknown, reply: (problem: string) => void]>;
    onStartup: ChromeEvent;
  };
  storage: {
    local: ChromeStorage<{ pairing: Pairing }>;
    session: ChromeStorage<{ address: string; shared: [tabId: number, groupId: number][]; held: HeldRequest[] }>;
  };
  tabGroups: {
    query(filter: { windowId?: number; title?: string; color?: string }): Promise<{ id: number }[]>;
    update(groupId: number, look: { title: string; color: string }): Promise<unknown>;
  };
  tabs: {
    get(tabId: number): Promise<ChromeTab>;
    query(filter: { active?: boolean; currentWindow?: boolean; groupId?: number }): Promise<ChromeTab[]>;
    create(tab: { url?: string; active?: boolean }): Promise<ChromeTab>;
    group(options: { tabIds: number; groupId?: number; createProperties?: { windowId: number } }): Promise<number>;
    ungroup(tabId: number): Promise<void>;
    onCreated: ChromeEvent<[tab: ChromeTab]>;
    onRemoved: ChromeEvent<[tabId: number]>;
    onUpdated: ChromeEvent<[tabId: number, change: object]>;
  };
  webNavigation: { onCreatedNavigationTarget: ChromeEvent<[{ tabId: number; sourceTabId: number }]> };
  windows: { create(window: { url: string; focused: boolean }): Promise<{ tabs: [ChromeTab] }> };
};
