// What is known about one element as it is drawn. Styles are asked for only where they could have been set.
import { type Area, boxOf, FAR, overlaps } from "../dom/area";
import { styleOf } from "../dom/elements";
import { type Backdrop, textColourOf } from "./colour";
import { type Flow, flowOf } from "./displays";
import { Styled, type Styling } from "./style-survey";
import { type Tag, tagOf } from "./tags";

/** Where content can be seen. */
export interface Bounds {
  /** By scrolling. */
  reach: Area;
  /** What to call content outside `reach`. */
  technique: string;
  /** Right now. */
  screen: Area;
}

/** The inherited styles that decide whether text can be read. */
export interface Typography {
  size: number;
  spacing: number;
  isIndented: boolean;
  keepsSpace: boolean;
  keepsOnlyLines: boolean;
}

const MOVES = Styled.Display | Styled.Effects | Styled.Overflow;

/** What an element's place in the page means for itself and its children. */
export class Layout {
  readonly tag: string;
  readonly hasAttributes: boolean;
  readonly shadow: ShadowRoot | null;
  /** The groups of properties that may have been set on it. */
  readonly styled: number = Styled.Any;
  /** The styles that its children may have. */
  styling: Styling | undefined;
  display: string;
  flow: Flow;
  position = "static";
  /** Its box; or its parent's or the previous row's, where it merely flows along after that. */
  extent: Area;
  opacity: number;
  isVisible = true;
  /** The nearest element, from this one upwards, whose filter changes colours. */
  filtered: Layout | undefined;
  own: Bounds;
  inside: Bounds;
  /** Positioned children escape the clipping of static ancestors. */
  forAbsolute: Bounds;
  forFixed: Bounds;
  scrolls = false;
  /** Hides the element and everything in it. */
  gone: string | undefined;
  /** Hides the element's own content; a child may still show. */
  unseen: string | undefined;
  backdrop: Backdrop | undefined;
  scale: number | undefined;
  private measured: Area | undefined;
  private computed: CSSStyleDeclaration | undefined;
  private knownTypography: Typography | undefined;
  private knownTextColour: string | undefined;
  private linkColour: string | undefined;

  constructor(
    readonly element: Element,
    readonly parent: Layout | null,
    bounds: Bounds,
    previous?: Layout,
    readonly traits: Tag = tagOf(element),
  ) {
    this.tag = traits.name;
    this.hasAttributes = element.hasAttributes();
    this.shadow = traits.mayHostShadow ? element.shadowRoot : null;
    const { defaults } = traits;
    this.styling = this.shadow || this.tag === "svg" || this.tag === "math" ? undefined : parent?.styling;
    // One that is not drawn may be a child that a closed shadow root leaves out.
    if (
      defaults &&
      this.styling &&
      parent?.traits.isPlainParent &&
      (!parent.traits.mayHostShadow || element.checkVisibility())
    ) {
      this.styled = defaults.styled | this.styling.of(element, this.tag, this.hasAttributes);
    }
    const isAsDefault = defaults && !this.mayHave(Styled.Display) && parent?.flow.keepsChildrenAsTheyAre;
    this.display = isAsDefault ? defaults.display : this.style.display;
    this.flow = flowOf(this.display);
    const isBoxless = this.display === "none" || this.display === "" || this.display === "contents";
    if (!isBoxless && this.mayHave(Styled.Position)) this.position = this.style.position;
    if (isBoxless) this.measured = parent?.box;
    const leader = this.mayHave(MOVES) ? undefined : this.leader(previous);
    this.extent = leader?.isOpenGround ? leader.extent : this.box;
    this.opacity = parent?.opacity ?? 1;
    this.filtered = parent?.filtered;
    this.forAbsolute = parent?.forAbsolute ?? bounds;
    this.forFixed = parent?.forFixed ?? bounds;
    this.own = this.position === "fixed" ? this.forFixed : this.position === "absolute" ? this.forAbsolute : bounds;
    this.inside = this.own;
  }

  mayHave(groups: number): boolean {
    return (this.styled & groups) !== 0;
  }

  /** The browser's own sheet generates no words, so a survey tells this for any tag. */
  get mayGenerate(): boolean {
    if (this.styled !== Styled.Any) return this.mayHave(Styled.Generated);
    if (!this.styling) return !("ownerSVGElement" in this.element);
    return (this.styling.of(this.element, this.tag, this.hasAttributes) & Styled.Generated) !== 0;
  }

  get box(): Area {
    this.measured ??= boxOf(this.element);
    return this.measured;
  }

  takeDisplay(display: string): void {
    this.display = display;
    this.flow = flowOf(display);
  }

  /** For what is seen elsewhere than it is drawn: a document in its viewport, a hidden checkbox at its label. */
  takeBox(box: Area): void {
    this.measured = box;
    this.extent = box;
  }

  /** The element whose place decides this one's. Margins and padding move no row, and no cell out of its row. */
  private leader(previous: Layout | undefined): Layout | undefined {
    const { display, parent } = this;
    if (!parent) return undefined;
    if (display === "table-cell" || (display === "inline" && !this.mayHave(Styled.Offset))) return parent;
    if (display !== "table-row" || previous?.display !== display || previous.mayHave(MOVES)) return undefined;
    // A table that is broken into columns is wider than its rows.
    const { left, right } = previous.extent;
    return left === parent.extent.left && right === parent.extent.right ? previous : undefined;
  }

  /** Below the screen, where nothing clips: what flows inside it needs no measuring, as its text does not. */
  private get isOpenGround(): boolean {
    const { extent, inside } = this;
    const { reach, screen } = inside;
    const isOpen = reach.right === FAR && reach.bottom === FAR && extent.left >= reach.left;
    return (
      isOpen &&
      extent.top > screen.bottom &&
      extent.right <= screen.right &&
      !this.unseen &&
      !this.typography.isIndented
    );
  }

  get style(): CSSStyleDeclaration {
    this.computed ??= styleOf(this.element);
    return this.computed;
  }

  get typography(): Typography {
    this.knownTypography ??=
      this.parent && !this.mayHave(Styled.Typography) ? this.parent.typography : typographyOf(this.style);
    return this.knownTypography;
  }

  /** The colour that its text is filled with. */
  get textColour(): string {
    this.knownTextColour ??= this.findTextColour();
    return this.knownTextColour;
  }

  private findTextColour(): string {
    if (!this.parent || this.mayHave(Styled.TextColour)) return textColourOf(this.element, this.style);
    if (this.tag !== "a" || !this.element.hasAttribute("href")) return this.parent.textColour;
    // The browser colours a link by what it inherits, so one answer serves all links under the same coloured element.
    let coloured = this.parent;
    while (coloured.parent && !coloured.mayHave(Styled.TextColour)) coloured = coloured.parent;
    coloured.linkColour ??= textColourOf(this.element, this.style);
    return coloured.linkColour;
  }

  get isOnScreen(): boolean {
    return overlaps(this.extent, this.own.screen, 0);
  }
}

function typographyOf({ fontSize, letterSpacing, textIndent, whiteSpace }: CSSStyleDeclaration): Typography {
  const [size, spacing] = [Number.parseFloat(fontSize), Number.parseFloat(letterSpacing)];
  const [keepsSpace, keepsOnlyLines] = [/^(pre|break)/.test(whiteSpace), whiteSpace === "pre-line"];
  return { size, spacing, isIndented: textIndent !== "0px", keepsSpace, keepsOnlyLines };
}
