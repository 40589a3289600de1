// The `snapshot` command: the whole page, or word that it has not changed.

import type { Snapshot } from "../../shared/bindings";
import { forgetLooks } from "../controls/looks";
import { beginWatching, fingerprint } from "../dom/changes";
import { pinned, setReported } from "../dom/elements";
import { scrollPosition } from "../dom/scrollers";
import { storedValues } from "../dom/storage";
import { dropped, tidy } from "../dom/text";
import { forgetHoverRules } from "../layout/hover";
import { covered } from "../layout/legibility";
import { forgetPseudoContent } from "../layout/pseudo-content";
import { withLayoutCache } from "../layout/visibility";
import { forgetLabels } from "../semantics/names";
import type { PageNode } from "../semantics/nodes";
import { findCovered } from "./covers";
import { hoverSwaps } from "./hover-swaps";
import { markOverlays } from "./overlays";
import { pack } from "./packing";
import { seemsUnfinished } from "./unfinished";
import { Walk } from "./walk";

export interface SnapshotCommand {
  /** The version that the caller already holds. */
  known?: string;
  hiddenText?: boolean;
  timeLimitMs: number;
}

const MAX_PICTURES = 50;
const documentId = crypto.getRandomValues(new Uint32Array(2)).join("-");
let count = 0;
let last = { version: "", fingerprint: "" };

/** For a change that leaves no trace in the page. */
export function forgetSnapshot(): void {
  last.version = "";
}

/** Makes later snapshots report an element, even if it is a mere wrapper. */
export function pin(element: Element): void {
  if (!pinned.has(element)) forgetSnapshot();
  pinned.add(element);
}

/** In a queue of pictures, nothing else tells one step from the next. */
function picturesDigest(): number {
  let hash = 0;
  for (const { src } of Array.prototype.slice.call(document.images, 0, MAX_PICTURES) as HTMLImageElement[]) {
    for (const character of src.slice(-200)) hash = Math.imul(hash ^ character.charCodeAt(0), 16777619);
  }
  return hash;
}

/** Whether it has changed. */
function updateCovered(now: Set<Element>): boolean {
  const isSame = now.size === covered.size && [...now].every((element) => covered.has(element));
  covered.clear();
  for (const element of now) covered.add(element);
  return !isSame;
}

export function snapshot({ known, hiddenText = false, timeLimitMs }: SnapshotCommand): Snapshot | null {
  if (known === last.version && !hiddenText && fingerprint() === last.fingerprint) return null;
  forgetLabels();
  forgetPseudoContent();
  forgetHoverRules();
  forgetLooks();
  const deadline = performance.now() + timeLimitMs;
  const read = (): [Walk, PageNode[]] => {
    beginWatching();
    dropped.invisible = 0;
    const walk = new Walk(hiddenText, deadline);
    return [walk, walk.document(document, 0)];
  };
  // Only a walk finds what may cover text. Few pages have any, and those are walked again when it changes.
  const [walk, tree] = withLayoutCache(() => {
    const first = read();
    return !first[0].cut && updateCovered(findCovered(first[0].suspects)) ? read() : first;
  });
  const isUnfinished = seemsUnfinished(tree, walk.elements.length);
  markOverlays(walk.layers, walk.coverable);
  setReported(walk.elements);
  last = { version: `${documentId}/${++count}`, fingerprint: isUnfinished ? "" : fingerprint() };
  return {
    document: documentId,
    version: last.version,
    url: tidy(location.href, 8000),
    base: tidy(document.baseURI, 8000),
    title: tidy(document.title),
    contentType: document.contentType,
    loading: document.readyState === "loading" || isUnfinished,
    scroll: scrollPosition(null),
    closedRoots: walk.closedRoots,
    invisibleCharacters: dropped.invisible,
    cut: walk.cut,
    secrets: walk.secrets,
    storage: storedValues(),
    pictures: picturesDigest(),
    hoverSwaps: hoverSwaps(),
    nodes: pack(tree),
  };
}
