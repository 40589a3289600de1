// The page as a script sees it: the mirror's elements, with what a read says of each. All of it is masked.

import type { Mirror } from "../shared/bindings";
import { Trait } from "../shared/traits";
import { askPage } from "./host";

export type Facts = [
  id: number,
  role: string,
  name: string,
  flags: number,
  isControl: boolean,
  value: string | null,
  isOn: boolean | null,
  level: number,
  otherName: string,
];

export interface Look {
  /** Changes with each navigation, when ids begin again. */
  visit: string;
  title: string;
  documents: Mirror[];
  facts: Facts[];
}

/** The reader adds this to the id of an element's second node. */
export const SECOND_NODE = 2 ** 30;
/** Reads this close together see one state of the page. */
const FRESH_MS = 60;
// The reader removes private characters from all text, so these can stand for white space that must be kept.
const KEPT: Record<string, string> = { " ": "\ue000", "\n": "\ue001", "\t": "\ue002" };
const RESTORED = Object.fromEntries(Object.entries(KEPT).map(([space, mark]) => [mark, space]));

export function squeeze(text: string): string {
  return text.replace(/[\s\ue000-\ue002]+/g, " ").trim();
}

export class PageElement {
  parent: PageElement | undefined;
  readonly content: (PageElement | string)[] = [];
  readonly children: PageElement[] = [];
  readonly attributes: Record<string, string | undefined> = {};
  /** Its place in `Tree.all`, and the place after its last descendant. */
  index = 0;
  end = 0;
  /** The snapshot's id for it, if it has a node there. */
  nodeId: number | undefined;
  shownRole = "";
  name = "";
  /** Its icon's name, or the words beside a field that has no label. */
  otherName = "";
  flags = 0;
  isControl = false;
  value: string | null = null;
  isOn: boolean | null = null;
  level = 0;
  private flowed: string | undefined;
  private squeezed: string | undefined;

  constructor(
    readonly tree: Tree,
    readonly id: number,
    readonly tag: string,
    readonly role: string,
    readonly traits: number,
  ) {}

  /** A hidden field that another element draws counts as shown. */
  get isShown(): boolean {
    if (this.tag === "option") return this.parent?.isShown ?? false;
    return this.isControl || !(this.traits & Trait.Unseen);
  }

  get takesRoom(): boolean {
    return this.isShown && (this.isControl || !(this.traits & Trait.Empty));
  }

  get awaitsHover(): boolean {
    return (this.traits & Trait.UntilHover) !== 0 && this.nodeId === undefined;
  }

  /** Its text on one line. */
  get words(): string {
    this.squeezed ??= squeeze(this.flow());
    return this.squeezed;
  }

  /** With a line for each block, and tabs between cells. */
  get lines(): string {
    const text = this.flow()
      .replace(/ +/g, " ")
      .replace(/[ \n]*\t[ \n]*/g, "\t")
      .replace(/ ?\n[ \n]*/g, "\n");
    return text.replace(/^[ \n]+|[ \n]+$/g, "").replace(/[\ue000-\ue002]/g, (mark) => RESTORED[mark] as string);
  }

  /** Its text with a mark at each edge of a block or a cell. A row keeps the tab of an empty first or last cell. */
  private flow(): string {
    if (this.flowed !== undefined) return this.flowed;
    const isInputButton = this.tag === "input" && this.role === "button";
    let [text, cells] = [isInputButton ? ` ${this.name} ` : "", 0];
    for (const part of this.content) {
      if (typeof part === "string") text += part;
      else if (part.traits & ~this.traits & Trait.UntilHover) continue;
      else if (part.tag === "option") text += part.traits & Trait.Selected ? ` ${part.flow()} ` : "";
      else if (part.traits & Trait.Cell) text += `${cells++ > 0 ? "\t" : ""}${part.flow()}`;
      else if (part.traits & Trait.Block)
        text += `\n${part.flow().replace(/^\t/, "\ue002").replace(/\t *$/, "\ue002")}\n`;
      else text += part.flow();
    }
    this.flowed = text;
    return text;
  }

  holds(other: PageElement): boolean {
    return other.index > this.index && other.index < this.end;
  }

  closest(test: (element: PageElement) => boolean): PageElement | undefined {
    return test(this) ? this : this.parent?.closest(test);
  }

  /** The field that a label, or anything in one, stands for. */
  get field(): PageElement {
    if (this.isControl && this.tag !== "label" && this.shownRole !== "clickable") return this;
    const field = this.tree.byId.get(Number(this.closest(({ tag }) => tag === "label")?.attributes.for));
    return field?.isShown ? field : this;
  }

  attribute(name: string): string | null {
    return askPage({ attribute: { id: this.id, name } });
  }
}

export class Tree {
  readonly root = new PageElement(this, 0, "#document", "", 0);
  /** In the document's order, from the root. */
  readonly all: PageElement[] = [];
  readonly byId = new Map<number, PageElement>([[0, this.root]]);
  readonly visit: string;
  readonly title: string;
  /** How many elements the last selector fitted, if all of them are hidden. */
  hiddenMatches = 0;
  private readonly selected = new Map<string, number[]>();

  constructor({ visit, title, documents, facts }: Look) {
    [this.visit, this.title] = [visit, title];
    for (const document of documents) this.add(document);
    for (const [id, role, name, flags, isControl, value, isOn, level, otherName] of facts) {
      const element = this.byId.get(id % SECOND_NODE);
      if (!element) continue;
      Object.assign(element, { nodeId: id, shownRole: role, isControl, value, isOn, otherName });
      element.name ||= name;
      element.level ||= level;
      element.flags |= flags;
    }
    this.number(this.root);
  }

  private add({ holder, nodes, texts, attributes }: Mirror): void {
    let next = 0;
    for (const [id, parentId, tag, role, traits] of nodes) {
      const parent = this.byId.get(parentId || holder) ?? this.root;
      if (id === 0) {
        const text = texts[next++] as string;
        parent.content.push(traits & Trait.Preformatted ? text.replace(/[ \n\t]/g, (it) => KEPT[it] as string) : text);
        continue;
      }
      const element = new PageElement(this, id, tag, role, traits);
      element.parent = parent;
      parent.content.push(element);
      parent.children.push(element);
      this.byId.set(id, element);
    }
    for (const [id, name, value] of attributes) (this.byId.get(id) as PageElement).attributes[name] = value;
  }

  private number(element: PageElement): void {
    element.index = this.all.push(element) - 1;
    for (const child of element.children) this.number(child);
    element.end = this.all.length;
  }

  /** What the browser says that a selector fits, of all that is shown. */
  select(selector: { css: string } | { xpath: string; within?: number[] }): PageElement[] {
    const key = JSON.stringify(selector);
    const ids = this.selected.get(key) ?? askPage<number[]>({ select: selector });
    this.selected.set(key, ids);
    const found = ids.flatMap((id) => this.byId.get(id) ?? []).filter(({ isShown }) => isShown);
    this.hiddenMatches = found.length === 0 ? ids.length : 0;
    return found;
  }
}

let current: Tree | undefined;
let lookedAt = Number.NEGATIVE_INFINITY;

/** The same tree for as long as the page does not change. */
export function look(): Tree {
  if (!current || Math.abs(Date.now() - lookedAt) > FRESH_MS) {
    const news = askPage<Look | null>({ look: {} });
    if (news) current = new Tree(news);
    lookedAt = Date.now();
  }
  return current as Tree;
}

export function forgetLook(): void {
  lookedAt = Number.NEGATIVE_INFINITY;
}
