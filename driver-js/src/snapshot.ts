// The `snapshot` command: the whole page, or word that it has not changed.
import { beginWatching, fingerprint } from "./changes";
import { markCovers } from "./covers";
import { pinned, setReported } from "./elements";
import { forgetGenerating } from "./generated";
import { forgetLabels } from "./names";
import { pack } from "./packing";
import { scrollPosition } from "./scroll";
import { dropped, tidy } from "./text";
import { whileStill } from "./visibility";
import { Walk } from "./walk";

export interface SnapshotCommand {
  /** The version that the caller already holds. */
  known?: string;
  hiddenText?: boolean;
  timeLimitMs: number;
}

const documentId = crypto.getRandomValues(new Uint32Array(2)).join("-");
let count = 0;
let last = { version: "", fingerprint: "" };

const MAX_STORED_CHARACTERS = 500_000;

export function storedValues(): [string, string][] {
  let left = MAX_STORED_CHARACTERS;
  try {
    const entries: [string, string][] = [localStorage, sessionStorage].flatMap((store) => Object.entries(store));
    // Short values first: a token must not be crowded out by a cached document.
    entries.sort((a, b) => a[1].length - b[1].length);
    return entries.filter(([key, value]) => {
      left -= key.length + value.length;
      return left > 0;
    });
  } catch {
    return []; // An opaque origin has no storage.
  }
}

/** Makes later snapshots report an element, even if it is a mere wrapper. */
export function pin(element: Element): void {
  if (!pinned.has(element)) last.version = "";
  pinned.add(element);
}

export function snapshot({ known, hiddenText = false, timeLimitMs }: SnapshotCommand): object | null {
  if (known === last.version && !hiddenText && fingerprint() === last.fingerprint) return null;
  beginWatching();
  forgetLabels();
  forgetGenerating();
  dropped.invisible = 0;
  const walk = new Walk(hiddenText, performance.now() + timeLimitMs);
  const tree = whileStill(() => walk.document(document, 0));
  markCovers(walk.layers, walk.coverable);
  setReported(walk.elements);
  last = { version: `${documentId}/${++count}`, fingerprint: fingerprint() };
  return {
    document: documentId,
    version: last.version,
    url: tidy(location.href, 8000),
    base: tidy(document.baseURI, 8000),
    title: tidy(document.title),
    contentType: document.contentType,
    loading: document.readyState === "loading",
    scroll: scrollPosition(null),
    closedRoots: walk.closedRoots,
    invisibleCharacters: dropped.invisible,
    cut: walk.cut,
    secrets: walk.secrets,
    storage: storedValues(),
    nodes: pack(tree),
  };
}
