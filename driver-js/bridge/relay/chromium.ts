// The driver waits for every tab as it attaches, and passes over a discarded one without a word.
// So it hears of a tab only once that tab answers, and Porthole can ask about the others.
import { setTimeout as sleep } from "node:timers/promises";
import type { Link, Message } from "./link";

interface Target {
  targetId: string;
  type: string;
  url: string;
  title: string;
}

export interface Params {
  sessionId?: string;
  targetId?: string;
  targetInfo?: Target;
  waitingForDebugger?: boolean;
}

/** How long attaching waits for the tabs that are open. */
const PATIENCE_MS = 3000;

export function relayChromium(link: Link<Params>): void {
  /** By their sessions. */
  const silent = new Map<string, { targetId: string; isDiscarded: boolean; settle: () => void }>();
  const verdicts: Promise<unknown>[] = [];
  let attaching: number | undefined;

  function holdBack(attached: Message<Params>, sessionId: string, targetId: string): void {
    verdicts.push(new Promise<void>((settle) => silent.set(sessionId, { targetId, isDiscarded: false, settle })));
    // A tab without a renderer answers this with `Inspector.targetCrashed`.
    void link.ask("Inspector.enable", {}, sessionId);
    void announceOnceAwake(attached, sessionId);
  }

  async function announceOnceAwake(attached: Message<Params>, sessionId: string): Promise<void> {
    while (silent.has(sessionId) && (await link.ask("Page.getFrameTree", {}, sessionId)).error) await sleep(500);
    silent.get(sessionId)?.settle();
    if (silent.delete(sessionId)) link.toDriver(attached);
  }

  async function list(): Promise<object> {
    const { targetInfos } = (await link.ask("Target.getTargets")).result as { targetInfos: Target[] };
    const tabs = [...silent.values()].flatMap(({ targetId, isDiscarded }) =>
      targetInfos.filter((it) => it.targetId === targetId).map((it) => ({ ...it, isDiscarded })),
    );
    return { tabs };
  }

  async function reload(targetId?: string): Promise<object> {
    for (const [sessionId, tab] of silent)
      if (tab.targetId === targetId && tab.isDiscarded) await link.ask("Page.reload", {}, sessionId);
    return {};
  }

  link.fromDriver = (message) => {
    const { id, method, params, sessionId } = message;
    const answer = (result: object): void => link.toDriver({ id, sessionId, result });
    if (method === "Target.setAutoAttach" && !sessionId) attaching = id;
    if (method === "Porthole.silentTabs") void list().then(answer);
    else if (method === "Porthole.reloadTab") void reload(params?.targetId).then(answer);
    else link.toBrowser(message);
  };

  link.fromBrowser = (message) => {
    const { id, method, params, sessionId } = message;
    const tab = silent.get(sessionId ?? "");
    const isOpenAlready = method === "Target.attachedToTarget" && !sessionId && attaching !== undefined;
    if (tab) {
      tab.isDiscarded ||= method === "Inspector.targetCrashed";
      if (tab.isDiscarded) tab.settle();
    } else if (isOpenAlready && params?.targetInfo?.type === "page" && !params.waitingForDebugger) {
      holdBack(message, params.sessionId ?? "", params.targetInfo.targetId);
    } else if (id !== undefined && id === attaching) {
      attaching = undefined;
      void Promise.race([Promise.all(verdicts), sleep(PATIENCE_MS)]).then(() => link.toDriver(message));
    } else if (method !== "Target.detachedFromTarget" || !silent.delete(params?.sessionId ?? "")) {
      link.toDriver(message);
    }
  };
}
