// The `snapshot` command: the whole page, or word that it has not changed.
import { beginWatching, fingerprint } from "./changes";
import { markCovers } from "./covers";
import { setReported } from "./elements";
import { forgetLabels } from "./names";
import { flatten } from "./nodes";
import { scrollPosition } from "./scroll";
import { dropped, tidy } from "./text";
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

export function invalidate(): void {
  last.version = "";
}

export function snapshot({ known, hiddenText = false, timeLimitMs }: SnapshotCommand): object | null {
  if (known === last.version && !hiddenText && fingerprint() === last.fingerprint) return null;
  beginWatching();
  forgetLabels();
  dropped.invisible = 0;
  const walk = new Walk(hiddenText, performance.now() + timeLimitMs);
  const tree = walk.document(document, 0);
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
    nodes: flatten(tree, 0, []),
  };
}
