// Walks the rendered tree once and reports what a person would see, in the order they would see it.

import { Flag, Kind } from "../../shared/bindings";
import { affordanceOf, affordedRole, keepsAffordance } from "../controls/affordances";
import { codeEditorOf } from "../controls/code-editors";
import { describeControl, standIn } from "../controls/controls";
import { areasOf } from "../controls/image-maps";
import { screenOf } from "../controls/key-targets";
import { looksOf } from "../controls/looks";
import { type Area, intersect } from "../dom/area";
import { watchField, watchRoot } from "../dom/changes";
import { focusedElement, frameDocument, frameOrigin, idOf, pinned, SECOND_NODE } from "../dom/elements";
import { clickListeners, closedHosts, collectMarks } from "../dom/hook-client";
import { clean, collapse, isBlank, isPlain, tidy } from "../dom/text";
import type { Layout } from "../layout/layout";
import { whatHidesText } from "../layout/legibility";
import { tagOf } from "../layout/tags";
import { computeLayout, documentLayout, layoutOf } from "../layout/visibility";
import { actionHint, ariaName, attribute, iconHint, rawText } from "../semantics/names";
import { addFlag, findDescendant, hasFlag, namesIn, newNode, type PageNode, textOf } from "../semantics/nodes";
import { impliedRole, isEditingHost, kindOf, roleOf } from "../semantics/roles";
import { describeContainer, describeScrolling, isNamedArea } from "./containers";
import { showsOnHover } from "./hover";
import { addGeneratedText, addNotation } from "./notation";
import { floats, type Layer } from "./overlays";
import { findPseudoContent } from "./pseudo-content";
import { isPlacedFreely, joinSplitTables, orderByPlace, type Placed } from "./visual-order";

// Looking up a global of the browser is slow.
const { ELEMENT_NODE, TEXT_NODE } = Node;
const MAX_DEPTH = 700;
const MAX_ELEMENTS = 1_000_000;
const MAX_CHARACTERS = 30_000_000;
const MAX_HIDDEN_TEXT = 100_000;
const MAX_COVERABLE = 300;
const HOVER_UNDOES = new Set(["display-none", "opacity", "visibility"]);
const STATED = Flag.Checked | Flag.Unchecked | Flag.Mixed | Flag.Selected | Flag.Pressed | Flag.Current | Flag.Expanded;
const MAY_LOOK_CHOSEN = /^(clickable|draggable|button|link|tab|option|menuitem|treeitem)$/;
/** An input in a box that only screen readers see. Its label or its handle stands for it. */
const BOXED_INPUT = ":scope > input:only-child:is([type=checkbox],[type=radio],[type=range])";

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
  readonly coverable: Layout[] = [];
  closedRoots = 0;
  /** Set when a limit stopped the walk before the end of the page. */
  cut = false;
  /** The editor whose field was met last. */
  private codeEditor: Element | null = null;
  /** How many `inert` elements the walk is in. */
  private inert = 0;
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
    const layout = layoutOf(element);
    const nodes: PageNode[] = [];
    const place = { depth: 0, inControl: true, wantsIcons: false };
    if (!layout.gone) new Walk(false, Number.POSITIVE_INFINITY, true).children(layout, place, nodes);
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
    const above = documentLayout(owner, screen);
    this.element(owner.documentElement, above, place, nodes);
    return nodes;
  }

  private enter(root: Document | ShadowRoot): void {
    if (this.partial) return;
    watchRoot(root);
    findPseudoContent(root);
  }

  private children(layout: Layout, place: Place, into: PageNode[]): void {
    const { element, tag, shadow } = layout;
    if (shadow) this.enter(shadow);
    const closed = closedHosts.has(element);
    if (closed) this.closedRoots++;
    const folded = tag === "details" && !element.hasAttribute("open");
    const isEven = !closed && layout.inside === layout.own;
    // Most elements hold only text, which can be had without making an object of its node.
    if (isEven && !shadow && !folded && tag !== "slot" && !element.firstElementChild) {
      const text = element.textContent ?? "";
      const shows = isBlank(text) || !whatHidesText(layout, element, false);
      if (shows && text) this.text(text, layout, into);
      if (shows) return;
    }
    let technique: string | undefined | null = null;
    let previous: Layout | undefined;
    const placed: Placed[] = [];
    const assigned = tag === "slot" ? (element as HTMLSlotElement).assignedNodes() : [];
    let child: Node | null | undefined = assigned[0] ?? (shadow ?? element).firstChild;
    for (let next = 1; child && !this.cut; child = assigned.length > 0 ? assigned[next++] : child.nextSibling) {
      const type = child.nodeType;
      if (folded && (child as Element).localName !== "summary") this.hidden(child, "collapsed", into);
      else if (type === ELEMENT_NODE) {
        const block = this.element(child as Element, layout, place, into, previous);
        if (block && isPlacedFreely(block)) placed.push({ layout: block, node: into.at(-1) as PageNode });
        previous = block ?? previous;
      } else if (type === TEXT_NODE) {
        const { data } = child as Text;
        if ((technique === null || !isEven) && !isBlank(data)) technique = whatHidesText(layout, child, closed);
        if (technique) this.hidden(child, technique, into);
        else this.text(data, layout, into);
      }
    }
    orderByPlace(placed, into);
    if (tag === "div") joinSplitTables(into);
  }

  private text(raw: string, layout: Layout, into: PageNode[]): void {
    const last = lastOf(into);
    const blank = isBlank(raw);
    const inFlow = last ? isInline(last) : layout.display === "inline";
    const isIndent = blank && !inFlow && !raw.includes("\n") && layout.typography.keepsSpace;
    if (blank && !inFlow && !isIndent) return;
    const plain = !blank && isPlain(raw);
    const keepsSpace = !plain && /[\n\t]| {2}/.test(raw) && layout.typography.keepsSpace;
    const text = plain ? raw : keepsSpace ? clean(raw) : blank ? " " : collapse(clean(raw));
    this.characters += text.length;
    if (this.characters > MAX_CHARACTERS) this.cut = true;
    const onScreen = !blank && this.noteOnScreen(layout);
    const flags = (onScreen ? Flag.OnScreen : 0) | (keepsSpace ? Flag.Preformatted : 0);
    append(newNode(Kind.Text, text, flags), into);
  }

  private noteOnScreen(layout: Layout): boolean {
    const onScreen = layout.isOnScreen;
    if (onScreen && this.coverable.length < MAX_COVERABLE) this.coverable.push(layout);
    return onScreen;
  }

  private hidden(root: Node, technique: string, into: PageNode[]): void {
    if (this.partial) return;
    const text = rawText(root, this.withHiddenText ? MAX_HIDDEN_TEXT : 1);
    const waits = root.nodeType === ELEMENT_NODE && HOVER_UNDOES.has(technique) && showsOnHover(root as Element);
    if (isBlank(text) && !waits) return;
    const node = newNode(Kind.Hidden, this.withHiddenText ? tidy(text, MAX_HIDDEN_TEXT) : undefined);
    node.r = waits ? "until-hover" : technique;
    append(node, into);
  }

  /** Returns the element's layout if it is a block, so that the next one can tell whether it stands beside it. */
  private element(
    element: Element,
    parent: Layout,
    outer: Place,
    into: PageNode[],
    previous?: Layout,
  ): Layout | undefined {
    const traits = tagOf(element);
    const tag = traits.name;
    if (traits.isSkipped) return undefined;
    if (++this.visited % 2048 === 0 && (this.visited > MAX_ELEMENTS || performance.now() > this.deadline))
      this.cut = true;
    if (outer.depth > MAX_DEPTH) {
      this.hidden(element.ownerDocument.createTextNode(element.textContent ?? ""), "nested-too-deep", into);
      return undefined;
    }
    const layout = computeLayout(element, parent, previous, traits);
    layout.gone ??= parent.gone;
    const boxed = layout.gone === "clipped" && element.querySelector(BOXED_INPUT);
    if (boxed) return this.element(boxed, layout, outer, into, previous);
    const drawsElsewhere = tag === "textarea" ? (codeEditorOf(element) ?? screenOf(element)) : hasEditContext(layout);
    if (layout.gone || drawsElsewhere || (layout.unseen && (traits.isLeaf || traits.isFrame))) {
      const shown = standIn(layout);
      // A checkbox that nobody sees can still open a menu through CSS.
      if (!shown && tag === "input" && !this.partial) watchField(element);
      if (!shown) this.hidden(element, layout.gone ?? layout.unseen ?? "", into);
      if (!shown) return undefined;
      layout.takeBox(shown.box);
      layout.takeDisplay("inline");
      Object.assign(layout, { own: shown.own, unseen: undefined });
    }
    if (tag === "br" || tag === "hr") {
      into.push(newNode(Kind.Break));
      return undefined;
    }
    const inert = Number(layout.hasAttributes && element.hasAttribute("inert"));
    this.inert += inert;
    const node = traits.isFrame ? this.frame(layout, outer) : this.content(layout, outer, into);
    this.inert -= inert;
    if (!node) return undefined;
    const block = !layout.flow.isInline;
    if (block && node.k === Kind.Control) addFlag(node, Flag.OwnLine);
    const isInGrid = node.k === Kind.Cell || layout.display === "table-row";
    if (block && previous && !isInGrid && standsBeside(layout.box, previous.box)) addFlag(node, Flag.Beside);
    into.push(node);
    return block ? layout : undefined;
  }

  /** Gives the element's node, or passes its children on to `into` when the element adds nothing to them. */
  private content(layout: Layout, outer: Place, into: PageNode[]): PageNode | undefined {
    const { element, tag, traits, display } = layout;
    const role = layout.hasAttributes ? roleOf(element) : impliedRole(element, tag);
    let kind = kindOf(role) ?? (tag === "pre" ? Kind.Code : undefined);
    if (kind === Kind.Control && this.partial && traits.isLeaf) {
      append(newNode(Kind.Text, " "), into);
      return undefined;
    }
    if (kind === Kind.Control && layout.unseen) kind = undefined;
    // Within a control, only an icon with a listener of its own is another: a chip's cross.
    const isPart = outer.inControl && !(tag === "svg" && clickListeners.has(element));
    const affordance = kind === Kind.Control || kind === Kind.Region || isPart ? undefined : affordanceOf(layout, role);
    const inControl = outer.inControl || kind === Kind.Control;
    const wantsIcons = outer.wantsIcons || inControl || kind === Kind.Cell || affordance !== undefined;
    let children: PageNode[] = [];
    if (!traits.isLeaf) this.children(layout, { depth: outer.depth + 1, inControl, wantsIcons }, children);
    // A code editor's field has its text, without the line numbers.
    if (element === this.codeEditor) return findDescendant(children, ({ x }) => x?.type === "code");
    if (kind !== Kind.Control && !traits.isLeaf) addNotation(layout, children);
    if (!traits.isLeaf) addGeneratedText(layout, children, kind === Kind.Control);
    if (kind === Kind.Image || (kind !== Kind.Control && children.length === 0)) {
      const picture = this.picture(layout, kind === Kind.Image, wantsIcons);
      if (picture) children = [picture];
      if (tag === "img" && !this.partial) children.push(...areasOf(element).map((area) => this.area(area, layout)));
      if (kind === Kind.Image) kind = undefined;
    }
    if (kind === Kind.Control) return this.control(layout, role, children);
    if (kind === Kind.Cell && layout.hasAttributes && isEditingHost(element)) {
      children = [this.control(layout, "textbox", children)];
    } else if (affordance && keepsAffordance(affordance, layout, children)) {
      const control = this.control(layout, affordedRole(affordance, layout, role), children);
      if (kind === undefined || kind === Kind.Block || kind === Kind.Table) return control;
      // A row keeps its cells, and a heading its level.
      if (kind === Kind.Row) control.children = undefined;
      children = kind === Kind.Row ? [...children, control] : [control];
    }
    const isLayer = floats(layout);
    const isSpecial = isLayer || layout.scrolls || pinned.has(element) || isNamedArea(layout, kind);
    const empty = children.every(
      ({ k, n }) => k === Kind.Hidden || k === Kind.Break || (k === Kind.Text && isBlank(n ?? "")),
    );
    const inline = layout.flow.isInline;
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
    const node = this.identify(layout, kind ?? (inline ? Kind.Span : Kind.Block), kind === undefined ? "" : role);
    for (const child of children) if (child.i === node.i) child.i = idOf(element) + SECOND_NODE;
    node.children = children;
    describeContainer(layout, node, this.labelReader);
    if (layout.scrolls) describeScrolling(layout, node);
    if (isLayer || hasFlag(node, Flag.Cover)) this.layers.push({ layout, node });
    return node;
  }

  /** Labels that refer to each other must not send the walk round in circles. */
  private readonly labelReader = (label: Element): string => (this.partial ? "" : Walk.visibleText(label));

  private identify({ element }: Pick<Layout, "element">, kind: number, role: string): PageNode {
    this.elements.push(element);
    const node = newNode(kind);
    node.i = idOf(element);
    node.r = role || undefined;
    return node;
  }

  private control(layout: Layout, role: string, children: PageNode[]): PageNode {
    const node = this.identify(layout, Kind.Control, role);
    if (this.noteOnScreen(layout)) addFlag(node, Flag.OnScreen);
    if (layout.element === this.focused) addFlag(node, Flag.Focused);
    describeControl(layout.element, node, children, this.labelReader, this.secrets);
    if (this.inert > 0) addFlag(node, Flag.Inert);
    if (!this.partial && MAY_LOOK_CHOSEN.test(role)) addGuesses(layout, node, children);
    if (node.x?.type === "code") this.codeEditor = codeEditorOf(layout.element);
    if (layout.scrolls && node.children) describeScrolling(layout, node);
    node.children ??= hiddenAmong(children);
    return node;
  }

  private area(area: HTMLAreaElement, image: Layout): PageNode {
    const node = this.identify({ element: area }, Kind.Control, "link");
    node.n = ariaName(area, this.labelReader) || attribute(area, "alt") || attribute(area, "title");
    node.v = tidy(area.getAttribute("href"), 4000);
    addFlag(node, Flag.OwnLine | (image.isOnScreen ? Flag.OnScreen : 0) | (this.inert > 0 ? Flag.Inert : 0));
    return node;
  }

  private picture(layout: Layout, isImage: boolean, wantsIcons: boolean): PageNode | undefined {
    const { element, tag } = layout;
    const isMedia = /^(video|audio|canvas|object|embed)$/.test(tag);
    if (layout.unseen || !(isImage || isMedia || wantsIcons || tag === "svg") || tag === "td" || tag === "th")
      return undefined;
    const { box } = layout;
    if (!isImage && !wantsIcons && box.right - box.left < 2) return undefined;
    if (tag === "img" && box.right - box.left <= 1 && (element as HTMLImageElement).naturalWidth > 0) return undefined;
    const title = tag === "svg" ? tidy(element.querySelector(":scope > title")?.textContent, 200) : "";
    const name =
      ariaName(element, this.labelReader) || attribute(element, "alt") || title || attribute(element, "title");
    const hint = name || !wantsIcons ? "" : iconHint(element);
    if (!name && !hint && !isMedia) return undefined;
    const node = this.identify(layout, Kind.Image, isMedia ? tag : "img");
    node.n = name;
    if (hint) node.x = { hint };
    if (layout.isOnScreen) addFlag(node, Flag.OnScreen);
    return node;
  }

  private frame(layout: Layout, outer: Place): PageNode | undefined {
    const { element, box } = layout;
    if (element.clientWidth <= 1 || element.clientHeight <= 1) return undefined;
    const node = this.identify(layout, Kind.Frame, "frame");
    node.n = attribute(element, "title") || attribute(element, "aria-label") || attribute(element, "name");
    if (layout.isOnScreen) addFlag(node, Flag.OnScreen);
    const inner = frameDocument(element);
    if (inner) {
      const { x, y } = frameOrigin(element);
      const { left, top, right, bottom } = intersect(box, layout.own.screen);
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
    if (floats(layout)) this.layers.push({ layout, node });
    return node;
  }
}

/** What a control's look suggests, where its markup says nothing. */
function addGuesses(layout: Layout, node: PageNode, children: PageNode[]): void {
  const icon = /[\p{L}\p{N}]/u.test(node.n ?? "") ? "" : actionHint(layout.element);
  const looks = hasFlag(node, STATED) ? "" : looksOf(layout, node.r !== "link" && isBlank(textOf(children)));
  if (icon || looks) node.x = { ...node.x, icon: icon || undefined, looks: looks || undefined };
}

/** Monaco then takes its keys through an empty box. */
function hasEditContext({ element, hasAttributes }: Layout): boolean {
  return hasAttributes && element.className === "native-edit-context";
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
