// What Porthole changes in the pinned driver as it loads it.

/** The global by which the amended driver finds `askReader`. */
export const ASK_READER = "portholeAskReader";

/** The same for `strays`. */
export const STRAYS = "portholeStrays";

/** Each is a piece of the driver's bundle, and what stands in its place. */
export const AMENDMENTS: [string, string][] = [
  // The driver turns Chromium's cache off while it routes requests, so that a mock sees them all. Holding writes does not
  // need that, and a session that does need it turns the cache off itself.
  ['"Network.setCacheDisabled", { cacheDisabled: enabled }', '"Network.setCacheDisabled", { cacheDisabled: false }'],
  // What comes from the renderer's memory is never routed, like a service worker's answer, and is still reported.
  ["if (!request2 && event.response.fromServiceWorker) {", "if (!request2) {"],
  // The driver routes only a request's first hop, and repeats its added headers to wherever it is redirected.
  ["if (redirectedFrom || !this._userRequestInterceptionEnabled &&", "if (!this._userRequestInterceptionEnabled &&"],
  ["if (param.intercepts) {\n          if (redirectedFrom) {", "if (param.intercepts) { if (false) {"],
  [
    "async getAttribute(progress2, target, name) {",
    `async getAttribute(progress2, target, name) {
      const answer = await progress2.race(${ASK_READER}(this, target.selector));
      if (answer !== undefined) return answer;`,
  ],
  // Writes that pass a page's interception are routed too. See `strays.ts`.
  ...[
    [
      "  this._page.frameManager.frameAttached(frameId, parentFrameId);",
      `${STRAYS}.frameAttached(this._page.browserContext, frameId, { Request, Route, RouteImpl });`,
    ],
    [
      "route2 = new RouteImpl(requestPausedSessionInfo.session, requestPausedEvent.requestId);",
      `${STRAYS}.routed(requestPausedEvent.networkId, requestPausedEvent.request.method);`,
    ],
    // A worker gets its hooks before it runs, or its first messages would pass unheld.
    [
      "this._workerSessions.set(event.sessionId, session);",
      `${STRAYS}.workerAttached(this._page.browserContext, session);`,
    ],
  ].map(([old = "", added]): [string, string] => [old, `${old} ${added}`]),
];

/** The gates lean on these, so a driver in which one has no place, or several, must not start. */
export function amend(source: string): string {
  return AMENDMENTS.reduce((text, [old, replacement]) => {
    const place = text.indexOf(old);
    if (place < 0 || text.includes(old, place + 1))
      throw new Error(`it is not the pinned one: no single place for ${old}`);
    return text.slice(0, place) + replacement + text.slice(place + old.length);
  }, source);
}
