// Counts the writes and new windows that an action asked for.

import { BLOCKED_POPUP_MARK } from "../../shared/bindings";
import * as signal from "../../shared/signals";
import { observe, watchResult } from "./intercept";
import { listen } from "./listeners";

// Taken now, because the page may replace it later.
const debug = console.debug.bind(console);

/** The browser tells of a request or a new window a while after the page asks, and the action must not end before. */
export function watchOutgoing(): () => string {
  let counts: { writes: number; windows: number; events: Event[] } | undefined;
  const isWrite = (method: unknown): boolean => /^(post|put|patch|delete)$/i.test(String(method));
  const note = (kind: "writes" | "windows", counted: boolean): void => {
    if (counts && counted) counts[kind]++;
  };
  observe(window, "fetch", (_, [input, options]) =>
    note("writes", isWrite((options as RequestInit)?.method ?? (input as Request)?.method)),
  );
  observe(Navigator.prototype, "sendBeacon", () => note("writes", true));
  observe(XMLHttpRequest.prototype, "open", (_, [method]) => note("writes", isWrite(method)));
  observe(HTMLFormElement.prototype, "submit", (form) =>
    note("writes", isWrite((form as Element).getAttribute("method"))),
  );
  observe(window, "open", (_, [, target]) => note("windows", !target || target === "_blank"));
  watchResult(window, "open", ([address = "", target, features = ""], opened) => {
    // With these, the page gets no window even if one opens.
    if (opened || /noopener|noreferrer/i.test(String(features))) return;
    if (counts?.windows && (!target || target === "_blank")) counts.windows--;
    debug(BLOCKED_POPUP_MARK + new URL(String(address) || "about:blank", document.baseURI).href);
  });
  for (const type of ["submit", "click"])
    listen(type, (event: Event) => counts?.events.length !== 100 && counts?.events.push(event), true);
  listen(signal.START_ACTION, () => {
    counts = { writes: 0, windows: 0, events: [] };
  });
  return () => {
    // Only now is it known whether a handler prevented them.
    for (const event of counts?.events.splice(0) ?? []) {
      const target = event.defaultPrevented ? undefined : (event.target as Element);
      const method = (event as SubmitEvent).submitter?.getAttribute("formmethod") ?? target?.getAttribute?.("method");
      if (target && event.type === "submit") note("writes", isWrite(method));
      else note("windows", Boolean(target?.closest?.("a[href][target=_blank]")));
    }
    return `${counts?.writes ?? 0} ${counts?.windows ?? 0}`;
  };
}
