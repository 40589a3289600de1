// Walks the rendered tree once and reports what a person would see, in the order they would see it.

import { Flag, Kind } from "../../shared/bindings";
import { affordanceOf, affordedRole, keepsAffordance } from "../controls/affordances";
import { codeEditorOf } from "../controls/code-editors";
import { boxOutOfReach, describeControl, type Found, standIn } from "../controls/controls";
import { areasOf } from "../controls/image-maps";
import { screenOf } from "../controls/key-targets";
import { isDrawnChoice, looksOf } from "../controls/looks";
import { givenName } from "../controls/naming";
import { swatchColour } from "../controls/swatches";
import { type Area, intersect } from "../dom/area";
import { watchField, watchRoot } from "../dom/changes";
import { focusedElement, frameDocument, frameOrigin, idOf, pinned, SECOND_NODE } from "../dom/elements";
import { clickListeners, closedHosts, collectMarks } from "../dom/hook-client";
import { clean, collapse, isBlank, isPlain, tidy } from "../dom/text";
import { showsOnHover } from "../layout/hover";
import type { Layout } from "../layout/layout";
import { whatHidesText } from "../layout/legibility";
import { described, findPseudoContent } from "../layout/pseudo-content";
import { tagOf } from "../layout/tags";
import { computeLayout, documentLayout, layoutOf } from "../layout/visibility";
import { actionHint, attribute, iconHint, rawText } from "../semantics/names";
import { addFlag, findDescendant, hasFlag, namesIn, newNode, type PageNode, textOf } from "../semantics/nodes";
import { impliedRole, isEditingHost, kindOf, roleOf } from "../semantics/roles";
import { describeContainer, describeScrolling, isNamedArea } from "./containers";
import { mayCoverOrSink } from "./covers";
import { joinPinnedRows, joinTablesSideBySide, type Layouts, spanByWidth } from "./grids";
import { addGeneratedText, addNotation } from "./notation";
import { floats, type Layer } from "./overlays";
import { pdfIn, pictureOf, type Setting } from "./pictures";
import { isPlacedFreely, joinSplitTables, orderByPlace, type Placed } from "./visual-order";

// Looking up a global of the browser is slow.
const { ELEMENT_NODE, TEXT_NODE } = Node;
const MAX_DEPTH = 700;
const MAX_ELEMENTS = 1_000_000;
const MAX_CHARACTERS = 30_000_000;
const MAX_HIDDEN_TEXT = 100_000;
const MAX_COVERABLE = 300;
const MAX_SUSPECTS = 300;
const HOVER_UNDOES = new Set(["display-none", "opacity", "visibility"]);
const STATED = Flag.Checked | Flag.Unchecked | Flag.Mixed | Flag.Selected | Flag.Pressed | Flag.Current | Flag.Expanded;
const MAY_LOOK_CHOSEN = /^(clickable|draggable|button|link|tab|option|menuitem|treeitem)$/;
/** An input in a box that only screen readers see. Its label or its handle stands for it. */
const BOXED_INPUT = ":scope > input:only-child:is([type=checkbox],[type=radio],[type=range])";

/** Where in the page the walk is. */
interface Place extends Setting {
  depth: number;
  inControl: boolean;
  /** In a table that is no `table`, whose rows may be drawn in parts. */
  inGrid: boolean;
}

export class Walk {
  readonly elements: Element[] = [];
  readonly secrets: string[] = [];
  readonly layers: Layer[] = [];
  readonly coverable: Layout[] = [];
  /** Positioned elements that may lie over text, or under something. */
  readonly suspects: Layout[] = [];
  closedRoots = 0;
  /** Set when a limit stopped the walk before the end of the page. */
  cut = false;
  /** The editor whose field was met last. */
  private codeEditor: Element | null = null;
  /** How many `inert` elements the walk is in. */
  private inert = 0;
  private readonly tabular: Layouts = new Map();
  private tables = 0;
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
    const place = { depth: 0, inControl: true, wantsIcons: false, inCell: false, inGrid: false };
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
    const place = { depth, inControl: false, wantsIcons: false, inCell: false, inGrid: false };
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
    const tablesBefore = this.tables;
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
    if (tag !== "div" || this.tables < tablesBefore + 2) return;
    joinTablesSideBySide(into, this.tabular);
    joinSplitTables(into);
  }

  private text(raw: string, layout: Layout, into: PageNode[]): void {
    const last = lastOf(into);
    const blank = isBlank(raw);
    const inFlow = last ? isInline(last) : layout.display === "inline";
    const isIndent = blank && !inFlow && !raw.includes("\n") && layout.typography.keepsSpace;
    if (blank && !inFlow && !isIndent) return;
    const plain = !blank && isPlain(raw);
    const keepsSpace = !plain && /[\n\t]| {2}/.test(raw) && layout.typography.keepsSpace;
    const text = plain ? raw : keepsSpace ? keptSpace(raw, layout) : blank ? " " : collapse(clean(raw));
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
    if (waits && this.withHiddenText) node.n = tidy(`${node.n} ${iconNames(root as Element)}`, MAX_HIDDEN_TEXT);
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
    // A reading aid stands over its word, and would tear it apart in a line.
    if (tag === "rt" || tag === "rtc") {
      this.hidden(element, "ruby", into);
      return undefined;
    }
    const layout = computeLayout(element, parent, previous, traits);
    layout.gone ??= parent.gone;
    const boxed = layout.gone === "clipped" && element.querySelector(BOXED_INPUT);
    if (boxed) return this.element(boxed, layout, outer, into, previous);
    // Its children would each be hidden apart, and nothing would say that hovering shows them.
    const waits = !layout.gone && !layout.isVisible && parent.isVisible && showsOnHover(element);
    const drawsElsewhere = tag === "textarea" ? (codeEditorOf(element) ?? screenOf(element)) : hasEditContext(layout);
    if (layout.gone || waits || drawsElsewhere || (layout.unseen && (traits.isLeaf || traits.isFrame))) {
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
    const box = tag === "label" && !this.partial && boxOutOfReach(element as HTMLLabelElement);
    if (box) this.element(box, layoutOf(box.parentElement ?? box), outer, into);
    const maySuspect = !outer.inCell && !outer.inGrid && !outer.inControl;
    if (maySuspect && this.suspects.length < MAX_SUSPECTS && mayCoverOrSink(layout)) this.suspects.push(layout);
    const inert = Number(layout.hasAttributes && element.hasAttribute("inert"));
    this.inert += inert;
    const isPlugin = (tag === "embed" || tag === "object") && pdfIn(element, null) !== undefined;
    const node = traits.isFrame || isPlugin ? this.frame(layout, outer) : this.content(layout, outer, into);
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
    const { element, tag, traits } = layout;
    const role = layout.hasAttributes ? roleOf(element) : impliedRole(element, tag);
    let kind = kindOf(role) ?? (tag === "pre" ? Kind.Code : undefined);
    if (kind === Kind.Control && this.partial && traits.isLeaf) {
      append(newNode(Kind.Text, " "), into);
      return undefined;
    }
    if (kind === Kind.Control && layout.unseen) kind = undefined;
    // Within a control, only an icon with a listener of its own is another: a chip's cross.
    const isPart = outer.inControl && !(tag === "svg" && clickListeners.has(element));
    let affordance = kind === Kind.Control || kind === Kind.Region || isPart ? undefined : affordanceOf(layout, role);
    const inControl = outer.inControl || kind === Kind.Control;
    const wantsIcons = outer.wantsIcons || inControl || kind === Kind.Cell || affordance !== undefined;
    let children: PageNode[] = [];
    const inCell = outer.inCell || kind === Kind.Cell;
    const inGrid = kind === Kind.Table ? tag !== "table" : outer.inGrid;
    const descriptions = described.count;
    if (!traits.isLeaf)
      this.children(layout, { depth: outer.depth + 1, inControl, wantsIcons, inCell, inGrid }, children);
    // A code editor's field has its text, without the line numbers.
    if (element === this.codeEditor) return findDescendant(children, ({ x }) => x?.type === "code");
    if (kind !== Kind.Control && !traits.isLeaf) addNotation(layout, children, into);
    if (!traits.isLeaf) addGeneratedText(layout, children, kind === Kind.Control);
    const isFree = kind === undefined && !affordance && !isPart && (!outer.wantsIcons || inCell) && !layout.unseen;
    if (isFree && layout.hasAttributes && isWordless(children) && isDrawnChoice(element)) affordance = "pointer";
    if (kind === Kind.Image || (kind !== Kind.Control && children.length === 0)) {
      const picture = this.picture(layout, kind === Kind.Image, wantsIcons, outer);
      if (picture) children = [picture];
      if (tag === "img" && !this.partial) children.push(...areasOf(element).map((area) => this.area(area, layout)));
      if (kind === Kind.Image) kind = undefined;
    }
    const isDescribed = described.count > descriptions;
    if (kind === Kind.Control) return this.control({ layout, children, inCell, isDescribed }, role);
    if (kind === Kind.Cell && layout.hasAttributes && isEditingHost(element)) {
      children = [this.control({ layout, children, inCell, isDescribed }, "textbox")];
    } else if (affordance && keepsAffordance(affordance, layout, children)) {
      const control = this.control({ layout, children, inCell, isDescribed }, affordedRole(affordance, layout, role));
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
      const spaced = inline && !empty && !layout.flow.runsOn;
      if (spaced) append(newNode(Kind.Text, " "), into);
      for (const child of children) if (inline || child.k === Kind.Hidden) append(child, into);
      if (spaced) append(newNode(Kind.Text, " "), into);
      return undefined;
    }
    const node = this.identify(layout, kind ?? (inline ? Kind.Span : Kind.Block), kind === undefined ? "" : role);
    for (const child of children) if (child.i === node.i) child.i = idOf(element) + SECOND_NODE;
    node.children = children;
    describeContainer(layout, node, this.labelReader);
    if (kind === Kind.Table) this.tables++;
    if (kind === Kind.Table || (inGrid && (kind === Kind.Row || kind === Kind.Cell))) this.tabular.set(node, layout);
    if (kind === Kind.Table && inGrid) {
      joinPinnedRows(node, this.tabular);
      spanByWidth(node, this.tabular);
    }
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

  private control(found: Found, role: string): PageNode {
    const { layout, children } = found;
    const node = this.identify(layout, Kind.Control, role);
    if (this.noteOnScreen(layout)) addFlag(node, Flag.OnScreen);
    if (layout.element === this.focused) addFlag(node, Flag.Focused);
    describeControl(found, node, this.labelReader, this.secrets);
    if (this.inert > 0) addFlag(node, Flag.Inert);
    if (!this.partial && MAY_LOOK_CHOSEN.test(role)) addGuesses(layout, node, children);
    if (node.x?.type === "code") this.codeEditor = codeEditorOf(layout.element);
    if (layout.scrolls && node.children) describeScrolling(layout, node);
    node.children ??= hiddenAmong(children);
    return node;
  }

  private area(area: HTMLAreaElement, image: Layout): PageNode {
    const node = this.identify({ element: area }, Kind.Control, "link");
    node.n = givenName(area).text || attribute(area, "title");
    node.v = tidy(area.getAttribute("href"), 4000);
    addFlag(node, Flag.OwnLine | (image.isOnScreen ? Flag.OnScreen : 0) | (this.inert > 0 ? Flag.Inert : 0));
    return node;
  }

  private picture(layout: Layout, isImage: boolean, wantsIcons: boolean, outer: Place): PageNode | undefined {
    const picture = pictureOf(layout, isImage, wantsIcons, outer);
    if (!picture) return undefined;
    const node = Object.assign(this.identify(layout, Kind.Image, ""), picture);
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
    const pdf = pdfIn(element, inner);
    if (pdf) {
      node.x = { url: tidy(pdf, 8000), type: "pdf" };
      if (!inner && layout.traits.isFrame) addFlag(node, Flag.CrossOrigin);
    } else if (inner) {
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
  const icon = /[\p{L}\p{N}]/u.test(node.n ?? "") ? "" : actionHint(layout.element) || swatchColour(layout);
  const looks = hasFlag(node, STATED)
    ? ""
    : looksOf(layout, node.r ?? "", node.r !== "link" && isBlank(textOf(children)));
  if (icon || looks) node.x = { ...node.x, icon: icon || node.x?.icon, looks: looks || undefined };
}

/** Nothing, an icon or a tick. */
function isWordless(nodes: PageNode[]): boolean {
  const only = nodes.length === 1 ? nodes[0] : undefined;
  return nodes.length === 0 || only?.k === Kind.Image || (only?.k === Kind.Text && only.n?.length === 1);
}

function keptSpace(raw: string, layout: Layout): string {
  return layout.typography.keepsOnlyLines
    ? clean(raw)
        .split("\n")
        .map(collapse)
        .join("\n")
        .replace(/ ?\n ?/g, "\n")
    : clean(raw);
}

/** What the buttons without words in a hidden element are called. */
function iconNames(root: Element): string {
  const parts = [root, ...root.querySelectorAll("[aria-label],[title],[alt],[class*=icon],i")].slice(0, 20);
  return parts
    .map((it) => ["aria-label", "title", "alt"].map((name) => attribute(it, name)).find(Boolean) ?? iconHint(it))
    .join(" ");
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
