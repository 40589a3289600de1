// What Porthole changes in the pinned driver as it loads it.

/** The global by which the amended driver finds `askReader`. */
export const ASK_READER = "portholeAskReader";

/** Each is a piece of the driver's bundle, and what stands in its place. */
export const AMENDMENTS: [string, string][] = [
  // The driver turns Chromium's cache off while it routes requests, so that a mock sees them all. Holding writes does not
  // need that, and a session that does need it turns the cache off itself.
  ['"Network.setCacheDisabled", { cacheDisabled: enabled }', '"Network.setCacheDisabled", { cacheDisabled: false }'],
  // What comes from the renderer's memory is never routed, like a service worker's answer, and is still reported.
  ["if (!request2 && event.response.fromServiceWorker) {", "if (!request2) {"],
  [
    "async getAttribute(progress2, target, name) {",
    `async getAttribute(progress2, target, name) {
      const answer = await progress2.race(${ASK_READER}(this, target.selector));
      if (answer !== undefined) return answer;`,
  ],
];

export function amend(source: string): string {
  return AMENDMENTS.reduce((text, [old, replacement]) => text.replace(old, replacement), source);
}
