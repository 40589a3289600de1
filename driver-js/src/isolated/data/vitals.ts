// The page's Core Web Vitals and its slowest requests, from the browser's own performance entries.

import type { Vitals } from "../../shared/bindings";

type Shift = PerformanceEntry & { value: number; hadRecentInput: boolean };
type Paint = PerformanceEntry & { element: Element | null };
type Interaction = PerformanceEntry & { interactionId?: number };

const MAX_SLOWEST = 10;
const MAX_INTERACTIONS = 1000;
/** Shifts are summed in windows, which end after this gap or this length. */
const WINDOW_GAP_MS = 1000;
const WINDOW_MS = 5000;

const measures = (type: string) => PerformanceObserver.supportedEntryTypes.includes(type);

/** The longest event of each interaction. */
const interactions = new Map<number, number>();

function noteInteractions(entries: Interaction[]): void {
  for (const { interactionId: id, duration } of entries) {
    if (id && (interactions.size < MAX_INTERACTIONS || interactions.has(id))) {
      interactions.set(id, Math.max(duration, interactions.get(id) ?? 0));
    }
  }
}

// The browser keeps only slow events by itself. The reader is loaded before any action, so this sees the others.
const events = new PerformanceObserver((list) => noteInteractions(list.getEntries()));
if (measures("event")) {
  events.observe({ type: "event", buffered: true, durationThreshold: 16 } as PerformanceObserverInit);
}

function kept<Entry extends PerformanceEntry>(type: string): Entry[] {
  if (!measures(type)) return [];
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries as Entry[];
}

function worstWindow(shifts: Shift[]): number {
  let [worst, sum, first, last] = [0, 0, Number.NEGATIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const { startTime, value } of shifts.filter((shift) => !shift.hadRecentInput)) {
    if (startTime - last >= WINDOW_GAP_MS || startTime - first >= WINDOW_MS) [sum, first] = [0, startTime];
    [sum, last] = [sum + value, startTime];
    worst = Math.max(worst, sum);
  }
  return worst;
}

/** The slowest interaction, leaving out one in fifty. */
function nextPaint(): number | null {
  noteInteractions([...events.takeRecords(), ...kept("first-input")]);
  const longestFirst = [...interactions.values()].sort((a, b) => b - a);
  return longestFirst[Math.floor(longestFirst.length / 50)] ?? null;
}

export function vitals(): Vitals {
  const [load] = kept<PerformanceNavigationTiming>("navigation");
  const paint = kept<Paint>("largest-contentful-paint").pop();
  const requests = [...(load ? [load] : []), ...kept<PerformanceResourceTiming>("resource")];
  const timings = requests.map((entry) => ({
    url: entry.name,
    kind: entry === load ? "document" : entry.initiatorType,
    milliseconds: Math.max(0, entry.responseEnd - entry.startTime),
    bytes: entry.transferSize,
  }));
  const largest = paint?.element;
  return {
    ttfb: load?.responseStart ?? null,
    fcp: kept("paint").find((entry) => entry.name === "first-contentful-paint")?.startTime ?? null,
    lcp: paint?.startTime ?? null,
    lcp_element: largest ? largest.localName + (largest.id && `#${largest.id}`) : "",
    cls: measures("layout-shift") ? worstWindow(kept("layout-shift")) : null,
    inp: nextPaint(),
    requests: timings.length,
    slowest: timings.sort((a, b) => b.milliseconds - a.milliseconds).slice(0, MAX_SLOWEST),
  };
}
