// Whether a page that has loaded is still only the shell of an application.

import { Kind } from "../../shared/bindings";
import { type PageNode, someDescendant, textOf } from "../semantics/nodes";

/** After this, an empty page is taken to be empty. */
const MAX_START_MS = 30_000;
const MAX_SHELL_NODES = 300;
const WAITING =
  /^(loading|please wait|one moment|wird geladen|lädt|chargement|cargando|carregando|загрузка|読み込み中|加载中)|(…|\.\.\.)$/i;

export function seemsUnfinished(tree: PageNode[], size: number): boolean {
  if (size > MAX_SHELL_NODES || performance.now() > MAX_START_MS || document.scripts.length === 0) return false;
  const view = withoutFurniture(tree);
  const isContent = ({ k, r = "" }: PageNode): boolean =>
    (k === Kind.Control && r !== "progressbar") || k === Kind.Frame || /^(canvas|video|embed|object)$/.test(r);
  if (someDescendant(view, isContent)) return false;
  const text = textOf(view).trim();
  // A page that is only a bar of links is whole, unless it has an empty place for its content.
  const isBlank = text === "" && (view === tree || document.querySelector("main,div[id]:empty") !== null);
  return isBlank || (text.length < 40 && WAITING.test(text));
}

function withoutFurniture(nodes: PageNode[]): PageNode[] {
  const isFurniture = ({ r = "" }: PageNode): boolean => /^(banner|navigation|contentinfo)$/.test(r);
  if (!someDescendant(nodes, isFurniture)) return nodes;
  return nodes.flatMap((node) =>
    isFurniture(node) ? [] : node.k === Kind.Block ? withoutFurniture(node.children ?? []) : node,
  );
}
