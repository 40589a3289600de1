// Routes the writes that Chromium lets past a page's own interception: a beacon or a keepalive request of a page that
// is leaving, `fetchLater`, and a shared worker's requests. Only the browser's own DevTools session can hold those.

import { WORKERS_MARK } from "../src/shared/bindings";

const MAX_REMEMBERED = 10_000;
const PATTERNS = ["XHR", "Fetch", "Ping", "Other"].map((resourceType) => ({ resourceType }));

/** The parts of the driver's own objects that are used here. */
interface Session {
  on(event: "Fetch.requestPaused", listener: (event: Paused) => void): void;
  send(method: string, parameters: object): Promise<{ targetInfo?: { browserContextId?: string } }>;
  _sendMayFail(method: string, parameters: object): unknown;
}

interface Context {
  _browser: Browser;
  initScripts: { source: string }[];
  requestInterceptors: unknown[];
}

interface Browser {
  _session: Session;
  _contexts: Map<string, Context>;
}

interface Paused {
  requestId: string;
  networkId?: string;
  redirectedRequestId?: string;
  frameId: string;
  resourceType: string;
  request: { url: string; method: string; headers: Record<string, string>; postDataEntries?: { bytes?: string }[] };
}

type Class<T> = new (...parameters: unknown[]) => T;
type Classes = Record<"Request" | "RouteImpl", Class<unknown>> & { Route: Class<{ handle(by: unknown[]): void }> };

const frames = new Map<string, WeakRef<Context>>();
const routed = new Map<string, true>();
const watched = new WeakSet<Browser>();

function remember<T>(known: Map<string, T>, key: string, value: T): void {
  known.set(key, value);
  if (known.size > MAX_REMEMBERED) known.delete(known.keys().next().value as string);
}

function workerHooks(context: Context): string | undefined {
  return context.initScripts.find(({ source }) => source.includes(WORKERS_MARK))?.source;
}

async function contextOf(browser: Browser, frameId: string): Promise<Context | undefined> {
  const known = frames.get(frameId)?.deref();
  if (known) return known;
  // A worker's requests name the worker for their frame.
  const answer = await browser._session.send("Target.getTargetInfo", { targetId: frameId }).catch(() => undefined);
  return browser._contexts.get(answer?.targetInfo?.browserContextId ?? "");
}

async function route(browser: Browser, { Request, Route, RouteImpl }: Classes, paused: Paused): Promise<void> {
  const { requestId, networkId = "", request } = paused;
  const passes = /^(GET|HEAD|OPTIONS)$/.test(request.method) || paused.redirectedRequestId || routed.has(networkId);
  const context = passes ? undefined : await contextOf(browser, paused.frameId);
  if (!context?.requestInterceptors.length) {
    browser._session._sendMayFail("Fetch.continueRequest", { requestId });
    return;
  }
  const parts = (request.postDataEntries ?? []).flatMap(({ bytes }) => (bytes ? [Buffer.from(bytes, "base64")] : []));
  const body = parts.length > 0 ? Buffer.concat(parts) : null;
  const headers = Object.entries(request.headers).map(([name, value]) => ({ name, value }));
  const kind = paused.resourceType === "Ping" ? "ping" : "other";
  // Without a frame, it outlives its page.
  const held = new Request(
    context,
    null,
    null,
    null,
    undefined,
    request.url,
    kind,
    request.method,
    body,
    headers,
    Date.now(),
  );
  new Route(held, new RouteImpl(browser._session, requestId)).handle([...context.requestInterceptors]);
}

/** What the amended driver calls. */
export const strays = {
  /** Interception must be on before a page loads, so a context's first frame starts it. */
  frameAttached(context: Context, frameId: string, classes: Classes): void {
    const browser = context._browser;
    if (!workerHooks(context)) return;
    remember(frames, frameId, new WeakRef(context));
    if (watched.has(browser)) return;
    watched.add(browser);
    browser._session.on("Fetch.requestPaused", (paused) => void route(browser, classes, paused));
    browser._session._sendMayFail("Fetch.enable", { patterns: PATTERNS });
  },
  routed(networkId: string, method: string): void {
    if (method !== "GET") remember(routed, networkId, true);
  },
  /** The worker waits for this before its first statement. */
  workerAttached(context: Context, session: Session): void {
    const expression = workerHooks(context);
    if (expression) session._sendMayFail("Runtime.evaluate", { expression });
  },
};
