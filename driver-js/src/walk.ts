// Walks the rendered tree once and reports what a person would see, in the order they would see it.

import { type Area, intersect } from "./area";
import { isPlacedFreely, joinSplitTables, orderByPlace, type Placed } from "./arranging";
import { watchField, watchRoot } from "./changes";
import { codeEditorOf } from "./code";
import { describeContainer, describeScrolling } from "./containers";
import { acceptsInvitation, describeControl, invitationOf, invitedRole, standIn } from "./controls";
import { floats, type Layer } from "./covers";
import { focusedElement, frameDocument, frameOrigin, idOf, pinned, SECOND_NODE } from "./elements";
import { findGenerating } from "./generated";
import { whatHidesText } from "./legibility";
import { clickListeners, closedHosts, collectMarks } from "./marks";
import { ariaName, attribute, iconHint, rawText } from "./names";
import { addFlag, Flag, findDescendant, hasFlag, Kind, namesIn, newNode, type PageNode, textOf } from "./nodes";
import { addGeneratedText, addNotation } from "./notation";
import { impliedRole, kindOf, roleOf } from "./roles";
import type { Sight } from "./sight";
import { tagOf } from "./tags";
import { clean, collapse, isBlank, isPlain, tidy } from "./text";
import { documentSight, look, sightOf } from "./visibility";

// Looking up a global of the browser is slow.
const { ELEMENT_NODE, TEXT_NODE } = Node;
const MAX_DEPTH = 700;
const MAX_ELEMENTS = 1_000_000;
const MAX_CHARACTERS = 30_000_000;
const MAX_HIDDEN_TEXT = 100_000;
const MAX_COVERABLE = 300;

/** Where in the page the walk is. */
interface Place {
  depth: number;
  inControl: boolean;
  /** In a cell or a control, an icon without a name still carries meaning. */
  wantsIcons: boolean;
}

export class Walk {
  readonly elements: Element[] = [];
  readonly secrets: string[] = [];
  readonly layers: Layer[] = [];
  readonly coverable: Sight[] = [];
  closedRoots = 0;
  /** Set when a limit stopped the walk before the end of the page. */
  cut = false;
  /** The editor whose field was met last. */
  private codeEditor: Element | null = null;
  private visited = 0;
  private characters = 0;
  private readonly focused = focusedElement();

  /** A `partial` walk reads one label or row, and leaves the page's bookkeeping alone. */
  constructor(
    private readonly withHiddenText: boolean,
    private readonly deadline: number,
    private readonly partial = false,
  ) {}

  private static part(element: Element): PageNode[] {
    const sight = sightOf(element);
    const nodes: PageNode[] = [];
    const place = { depth: 0, inControl: true, wantsIcons: false };
    if (!sight.gone) new Walk(false, Number.POSITIVE_INFINITY, true).children(sight, place, nodes);
    return nodes;
  }

  static visibleText(element: Element): string {
    return tidy(textOf(Walk.part(element)), 20_000);
  }

  /** Each text and name inside the element, apart from its neighbours. */
  static allWords(element: Element): string {
    return namesIn(Walk.part(element)).join(" ");
  }

  document(owner: Document, depth: number, screen?: Area): PageNode[] {
    const nodes: PageNode[] = [];
    this.enter(owner);
    if (!owner.documentElement || !owner.defaultView) return nodes;
    collectMarks(owner.defaultView);
    const place = { depth, inControl: false, wantsIcons: false };
    const above = documentSight(owner, screen);
    this.element(owner.documentElement, above, place, nodes);
    return nodes;
  }

  private enter(root: Document | ShadowRoot): void {
    if (this.partial) return;
    watchRoot(root);
    findGenerating(root);
  }

  private children(sight: Sight, place: Place, into: PageNode[]): void {
    const { element, tag, shadow } = sight;
    if (shadow) this.enter(shadow);
    const closed = closedHosts.has(element);
    if (closed) this.closedRoots++;
    const folded = tag === "details" && !element.hasAttribute("open");
    const isEven = !closed && sight.inside === sight.own;
    // Most elements hold only text, which can be had without making an object of its node.
    if (isEven && !shadow && !folded && tag !== "slot" && !element.firstElementChild) {
      const text = element.textContent ?? "";
      const shows = isBlank(text) || !whatHidesText(sight, element, false);
      if (shows && text) this.text(text, sight, into);
      if (shows) return;
    }
    let technique: string | undefined | null = null;
    let previous: Sight | undefined;
    const placed: Placed[] = [];
    const assigned = tag === "slot" ? (element as HTMLSlotElement).assignedNodes() : [];
    let child: Node | null | undefined = assigned[0] ?? (shadow ?? element).firstChild;
    for (let next = 1; child && !this.cut; child = assigned.length > 0 ? assigned[next++] : child.nextSibling) {
      const type = child.nodeType;
      if (folded && (child as Element).localName !== "summary") this.hidden(child, "collapsed", into);
      else if (type === ELEMENT_NODE) {
        const block = this.element(child as Element, sight, place, into, previous);
        if (block && isPlacedFreely(block)) placed.push({ sight: block, node: into.at(-1) as PageNode });
        previous = block ?? previous;
      } else if (type === TEXT_NODE) {
        const { data } = child as Text;
        if ((technique === null || !isEven) && !isBlank(data)) technique = whatHidesText(sight, child, closed);
        if (technique) this.hidden(child, technique, into);
        else this.text(data, sight, into);
      }
    }
    orderByPlace(placed, into);
    if (tag === "div") joinSplitTables(into);
  }

  private text(raw: string, sight: Sight, into: PageNode[]): void {
    const last = lastOf(into);
    const blank = isBlank(raw);
    const inFlow = last ? isInline(last) : sight.display === "inline";
    const isIndent = blank && !inFlow && !raw.includes("\n") && sight.type.keepsSpace;
    if (blank && !inFlow && !isIndent) return;
    const plain = !blank && isPlain(raw);
    const keepsSpace = !plain && /\n| {2}/.test(raw) && sight.type.keepsSpace;
    const text = plain ? raw : keepsSpace ? clean(raw) : blank ? " " : collapse(clean(raw));
    this.characters += text.length;
    if (this.characters > MAX_CHARACTERS) this.cut = true;
    const onScreen = !blank && this.noteOnScreen(sight);
    const flags = (onScreen ? Flag.OnScreen : 0) | (keepsSpace ? Flag.Preformatted : 0);
    append(newNode(Kind.Text, text, flags), into);
  }

  private noteOnScreen(sight: Sight): boolean {
    const onScreen = sight.isOnScreen;
    if (onScreen && this.coverable.length < MAX_COVERABLE) this.coverable.push(sight);
    return onScreen;
  }

  private hidden(root: Node, technique: string, into: PageNode[]): void {
    if (this.partial) return;
    const text = rawText(root, this.withHiddenText ? MAX_HIDDEN_TEXT : 1);
    if (isBlank(text)) return;
    const node = newNode(Kind.Hidden, this.withHiddenText ? tidy(text, MAX_HIDDEN_TEXT) : undefined);
    node.r = technique;
    append(node, into);
  }

  /** Returns the element's sight if it is a block, so that the next one can tell whether it stands beside it. */
  private element(
    element: Element,
    parent: Sight,
    outer: Place,
    into: PageNode[],
    previous?: Sight,
  ): Sight | undefined {
    const traits = tagOf(element);
    const tag = traits.name;
    if (traits.isSkipped) return undefined;
    if (++this.visited % 2048 === 0 && (this.visited > MAX_ELEMENTS || performance.now() > this.deadline))
      this.cut = true;
    if (outer.depth > MAX_DEPTH) {
      this.hidden(element.ownerDocument.createTextNode(element.textContent ?? ""), "nested-too-deep", into);
      return undefined;
    }
    const sight = look(element, parent, previous, traits);
    const editor = tag === "textarea" ? codeEditorOf(element) : null;
    if (sight.gone || editor || (sight.unseen && (traits.isLeaf || traits.isFrame))) {
      const shown = standIn(sight);
      // A checkbox that nobody sees can still open a menu through CSS.
      if (!shown && tag === "input" && !this.partial) watchField(element);
      if (!shown) this.hidden(element, sight.gone ?? sight.unseen ?? "", into);
      if (!shown) return undefined;
      sight.takeBox(shown.box);
      sight.takeDisplay("inline");
      Object.assign(sight, { own: shown.own, unseen: undefined });
    }
    if (tag === "br" || tag === "hr") {
      into.push(newNode(Kind.Break));
      return undefined;
    }
    const node = traits.isFrame ? this.frame(sight, outer) : this.content(sight, outer, into);
    if (!node) return undefined;
    const block = !sight.flow.isInline;
    if (block && node.k === Kind.Control) addFlag(node, Flag.OwnLine);
    const isInGrid = node.k === Kind.Cell || sight.display === "table-row";
    if (block && previous && !isInGrid && standsBeside(sight.box, previous.box)) addFlag(node, Flag.Beside);
    into.push(node);
    return block ? sight : undefined;
  }

  /** Gives the element's node, or passes its children on to `into` when the element adds nothing to them. */
  private content(sight: Sight, outer: Place, into: PageNode[]): PageNode | undefined {
    const { element, tag, traits, display } = sight;
    const role = sight.hasAttributes ? roleOf(element) : impliedRole(element, tag);
    let kind = kindOf(role) ?? (tag === "pre" ? Kind.Code : undefined);
    if (kind === Kind.Control && this.partial && traits.isLeaf) {
      append(newNode(Kind.Text, " "), into);
      return undefined;
    }
    if (kind === Kind.Control && sight.unseen) kind = undefined;
    // Within a control, only an icon with a listener of its own is another: a chip's cross.
    const isPart = outer.inControl && !(tag === "svg" && clickListeners.has(element));
    const invitation = kind === Kind.Control || kind === Kind.Region || isPart ? undefined : invitationOf(sight, role);
    const inControl = outer.inControl || kind === Kind.Control;
    const wantsIcons = outer.wantsIcons || inControl || kind === Kind.Cell || invitation !== undefined;
    let children: PageNode[] = [];
    if (!traits.isLeaf) this.children(sight, { depth: outer.depth + 1, inControl, wantsIcons }, children);
    // A code editor's field has its text, without the line numbers.
    if (element === this.codeEditor) return findDescendant(children, ({ x }) => x?.type === "code");
    if (kind !== Kind.Control && !traits.isLeaf) addNotation(sight, children);
    if (!traits.isLeaf) addGeneratedText(sight, children, kind === Kind.Control);
    if (kind === Kind.Image || (kind !== Kind.Control && children.length === 0)) {
      const picture = this.picture(sight, kind === Kind.Image, wantsIcons);
      if (picture) children = [picture];
      if (kind === Kind.Image) kind = undefined;
    }
    if (kind === Kind.Control) return this.control(sight, role, children);
    if (invitation && acceptsInvitation(invitation, sight, children)) {
      const control = this.control(sight, invitedRole(invitation, sight, role), children);
      if (kind === undefined || kind === Kind.Block || kind === Kind.Table) return control;
      // A row keeps its cells, and a heading its level.
      if (kind === Kind.Row) control.children = undefined;
      children = kind === Kind.Row ? [...children, control] : [control];
    }
    const isLayer = floats(sight);
    const isSpecial = isLayer || sight.scrolls || pinned.has(element);
    const empty = children.every(
      ({ k, n }) => k === Kind.Hidden || k === Kind.Break || (k === Kind.Text && isBlank(n ?? "")),
    );
    const inline = sight.flow.isInline;
    const only = children.length === 1 ? children[0] : undefined;
    const isWrapper = kind === undefined && (inline || (only !== undefined && !isInline(only)));
    if (!isSpecial && (isWrapper || (empty && kind !== Kind.Cell))) {
      if (!inline && isWrapper && only && !empty) return only;
      const spaced = inline && !empty && display !== "inline" && display !== "contents";
      if (spaced) append(newNode(Kind.Text, " "), into);
      for (const child of children) if (inline || child.k === Kind.Hidden) append(child, into);
      if (spaced) append(newNode(Kind.Text, " "), into);
      return undefined;
    }
    const node = this.identify(sight, kind ?? (inline ? Kind.Span : Kind.Block), kind === undefined ? "" : role);
    for (const child of children) if (child.i === node.i) child.i = idOf(element) + SECOND_NODE;
    node.children = children;
    describeContainer(sight, node, this.labelReader);
    if (sight.scrolls) describeScrolling(sight, node);
    if (isLayer || hasFlag(node, Flag.Cover)) this.layers.push({ sight, node });
    return node;
  }

  /** Labels that refer to each other must not send the walk round in circles. */
  private readonly labelReader = (label: Element): string => (this.partial ? "" : Walk.visibleText(label));

  private identify({ element }: Sight, kind: number, role: string): PageNode {
    this.elements.push(element);
    const node = newNode(kind);
    node.i = idOf(element);
    node.r = role || undefined;
    return node;
  }

  private control(sight: Sight, role: string, children: PageNode[]): PageNode {
    const node = this.identify(sight, Kind.Control, role);
    if (this.noteOnScreen(sight)) addFlag(node, Flag.OnScreen);
    if (sight.element === this.focused) addFlag(node, Flag.Focused);
    describeControl(sight.element, node, children, this.labelReader, this.secrets);
    if (node.x?.type === "code") this.codeEditor = codeEditorOf(sight.element);
    if (sight.scrolls && node.children) describeScrolling(sight, node);
    node.children ??= hiddenAmong(children);
    return node;
  }

  private picture(sight: Sight, isImage: boolean, wantsIcons: boolean): PageNode | undefined {
    const { element, tag } = sight;
    const isMedia = /^(video|audio|canvas|object|embed)$/.test(tag);
    if (sight.unseen || !(isImage || isMedia || wantsIcons || tag === "svg") || tag === "td" || tag === "th")
      return undefined;
    const { box } = sight;
    if (!isImage && !wantsIcons && box.right - box.left < 2) return undefined;
    if (tag === "img" && box.right - box.left <= 1 && (element as HTMLImageElement).naturalWidth > 0) return undefined;
    const title = tag === "svg" ? tidy(element.querySelector(":scope > title")?.textContent, 200) : "";
    const name =
      ariaName(element, this.labelReader) || attribute(element, "alt") || title || attribute(element, "title");
    const hint = name || !wantsIcons ? "" : iconHint(element);
    if (!name && !hint && !isMedia) return undefined;
    const node = this.identify(sight, Kind.Image, isMedia ? tag : "img");
    node.n = name;
    if (hint) node.x = { hint };
    if (sight.isOnScreen) addFlag(node, Flag.OnScreen);
    return node;
  }

  private frame(sight: Sight, outer: Place): PageNode | undefined {
    const { element, box } = sight;
    if (element.clientWidth <= 1 || element.clientHeight <= 1) return undefined;
    const node = this.identify(sight, Kind.Frame, "frame");
    node.n = attribute(element, "title") || attribute(element, "aria-label") || attribute(element, "name");
    if (sight.isOnScreen) addFlag(node, Flag.OnScreen);
    const inner = frameDocument(element);
    if (inner) {
      const { x, y } = frameOrigin(element);
      const { left, top, right, bottom } = intersect(box, sight.own.screen);
      node.x = { url: tidy(inner.URL), document: idOf(inner) };
      node.children = this.document(inner, outer.depth + 20, {
        left: left - x,
        top: top - y,
        right: right - x,
        bottom: bottom - y,
      });
    } else {
      node.x = { url: tidy((element as HTMLIFrameElement).src) };
      addFlag(node, Flag.CrossOrigin);
    }
    if (floats(sight)) this.layers.push({ sight, node });
    return node;
  }
}

/** Reading before the start of an array would slow every later read at that place in the code. */
function lastOf(nodes: PageNode[]): PageNode | undefined {
  return nodes.length > 0 ? nodes[nodes.length - 1] : undefined;
}

function isInline(node: PageNode): boolean {
  const { k } = node;
  return k === Kind.Text || k === Kind.Control || k === Kind.Image || k === Kind.Span || k === Kind.Hidden;
}

function standsBeside(box: Area, previous: Area): boolean {
  const short = box.bottom - box.top < 100 && previous.bottom - previous.top < 100;
  return short && box.top < previous.bottom - 4 && previous.top < box.bottom - 4;
}

/** Joins neighbouring text, and neighbouring text hidden in the same way. */
function append(node: PageNode, into: PageNode[]): void {
  const last = lastOf(into);
  if (last?.k === Kind.Text && node.k === Kind.Text) {
    last.n = `${last.n}${node.n}`;
    if (node.f) addFlag(last, node.f);
  } else if (last?.k === Kind.Hidden && node.k === Kind.Hidden && last.r === node.r && last.r !== "display-none") {
    if (node.n) last.n = `${last.n} ${node.n}`;
  } else into.push(node);
}

function hiddenAmong(nodes: PageNode[]): PageNode[] | undefined {
  if (nodes.every(({ k }) => k === Kind.Text)) return undefined;
  const hidden = nodes.flatMap((node) => (node.k === Kind.Hidden ? node : (hiddenAmong(node.children ?? []) ?? [])));
  return hidden.length > 0 ? hidden : undefined;
}
