// The driver can only launch a Firefox, and treats it as its own: it opens a window, takes over downloads and
// password prompts, and quits it in the end. This poses as that launch, and keeps all of that from the person's Firefox.
import { setTimeout as sleep } from "node:timers/promises";
import { ISOLATED_MARK } from "../../src/shared/bindings";
import type { Link, Message } from "./link";

export interface Params {
  context?: string;
  contexts?: string[];
  userContexts?: string[];
  parent?: string | null;
  phases?: string[];
  functionDeclaration?: string;
}

const SANDBOX = "porthole";
const LEAVE_MS = 2000;

/** Settings, intercepts and scripts for more than one tab. */
function reachesEveryTab({ method = "", params }: Message<Params>): boolean {
  const isSetting = /^(browser|emulation|permissions)\.set|^network\.(set|addIntercept)|^script\.addPreload/.test(
    method,
  );
  return isSetting && !params?.contexts;
}

export async function relayFirefox(link: Link<Params>): Promise<void> {
  const capabilities = { alwaysMatch: { unhandledPromptBehavior: { default: "ignore" }, webSocketUrl: true } };
  const session = await link.ask("session.new", { capabilities });
  if (session.error) throw new Error(String(session.error));
  // Firefox has one session at a time, and keeps it when its socket closes.
  link.leave = () => Promise.race([link.ask("session.end"), sleep(LEAVE_MS)]);

  /** The driver drops the events that come before it asks for its first window. */
  let early: Message<Params>[] | undefined = [];

  /** One of the person's tabs passes for that window. */
  function showOpenTabs(asking: Message<Params>, events: Message<Params>[]): void {
    early = undefined;
    for (const event of events) link.toDriver(event);
    const tab = events.find((it) => it.method === "browsingContext.contextCreated" && !it.params?.parent);
    if (tab) link.toDriver({ id: asking.id, type: "success", result: { context: tab.params?.context } });
    else link.toBrowser(asking);
  }

  function addIsolatedScript(message: Message<Params>): void {
    const { functionDeclaration, contexts = [] } = message.params ?? {};
    for (const context of contexts)
      void link.ask("script.callFunction", {
        functionDeclaration,
        awaitPromise: false,
        target: { context, sandbox: SANDBOX },
      });
    link.toBrowser({ ...message, params: { ...message.params, sandbox: SANDBOX } });
  }

  link.fromDriver = (message) => {
    const { id, method, params } = message;
    if (method === "session.new") link.toDriver({ ...session, id });
    else if (method === "browser.close") void link.end();
    else if (reachesEveryTab(message)) link.toDriver({ id, type: "success", result: {} });
    else if (method === "browsingContext.create" && early) showOpenTabs(message, early);
    else if (method === "browsingContext.create")
      link.toBrowser({ id, method, params: { type: "tab", background: true } });
    else if (method === "script.addPreloadScript" && params?.functionDeclaration?.includes(ISOLATED_MARK))
      addIsolatedScript(message);
    else link.toBrowser(message);
  };

  link.fromBrowser = (message) => {
    // The driver would cancel the person's own password prompt.
    if (message.method === "network.authRequired") return;
    if (early && message.type === "event") early.push(message);
    else link.toDriver(message);
  };
}
