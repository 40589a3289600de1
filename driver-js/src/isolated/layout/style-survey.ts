// Which computed styles of an element are worth asking for. Each question costs about a microsecond, and on a large
// page nearly every answer is the default. Whatever is not understood here counts as styled in every way.
import { closedHosts } from "../dom/hook-client";
import { memoize } from "./memoize";

/** Groups of properties. Without its bit, a group has its inherited or initial values. */
export const Styled = {
  Display: 1 << 0,
  Position: 1 << 1,
  Effects: 1 << 2,
  Overflow: 1 << 3,
  Visibility: 1 << 4,
  Cursor: 1 << 5,
  Typography: 1 << 6,
  TextColour: 1 << 7,
  Background: 1 << 8,
  Scale: 1 << 9,
  Offset: 1 << 10,
  Decoration: 1 << 11,
  /** Content before or after it. */
  Generated: 1 << 12,
  Any: (1 << 13) - 1,
} as const;

const GROUPS: [RegExp, number][] = [
  [/^all$/, Styled.Any],
  [/^(display|float|position|writing-mode|appearance|line-clamp)$/, Styled.Display],
  [/^position$/, Styled.Position],
  [/^(opacity|filter|mask|backface|clip|content-visibility|translate|offset|position$)/, Styled.Effects],
  [/^(overflow(-[xy]|-block|-inline)?|contain)$/, Styled.Overflow],
  [/^visibility$/, Styled.Visibility],
  [/^content$/, Styled.Generated],
  [/^cursor$/, Styled.Cursor],
  [/^(font(-size)?|letter-spacing|text-indent|white-space.*|text-wrap.*|zoom|math-depth)$/, Styled.Typography],
  [/^(color|color-scheme|text-fill-color|forced-color-adjust)$/, Styled.TextColour],
  [/^text-decoration/, Styled.Decoration],
  [/^background/, Styled.Background],
  [/^(margin|padding|vertical-align)/, Styled.Offset],
  [/^(transform|scale|rotate|zoom)$/, Styled.Scale | Styled.Effects],
];

export interface Defaults {
  display: string;
  /** What the browser's own style sheet sets, beside `display`. */
  styled: number;
}

const PLAIN_TAGS = new Map<string, Defaults>(
  (
    [
      ["block", 0, "div p ul ol dl dt dd section article header footer main nav aside figure figcaption blockquote"],
      ["block", Styled.Typography, "h1 h2 h3 h4 h5 h6 pre"],
      ["inline", 0, "span b i em strong u cite abbr time bdi br"],
      ["inline", Styled.Typography, "sup sub small code"],
      ["inline", Styled.Cursor, "a"],
      ["list-item", 0, "li"],
      ["table-row-group", 0, "tbody"],
      ["table-row", 0, "tr"],
      ["table-cell", 0, "td th"],
    ] as const
  ).flatMap(([display, styled, tags]) => tags.split(" ").map((tag) => [tag, { display, styled }] as const)),
);

/** Others, such as `hidden` and `bgcolor`, may be styles in disguise. */
const PLAIN_ATTRIBUTE = new RegExp(
  "^(class|id|name|style|href|hreflang|title|(xml:)?lang|dir|rel|target|role|tabindex|accesskey" +
    "|colspan|rowspan|scope|headers|datetime|(data|aria|item|on).*)$",
);
/** On a smaller page, asking for everything is as quick. */
const MIN_ELEMENTS = 1000;

export function defaultsOf(tag: string): Defaults | undefined {
  return PLAIN_TAGS.get(tag);
}

const groupsOfProperty = memoize((property) => {
  const name = property.replace(/^-\w+-/, "");
  return GROUPS.reduce((groups, [pattern, group]) => (pattern.test(name) ? groups | group : groups), 0);
});

function declaredIn(style: CSSStyleDeclaration | undefined): number {
  let groups = 0;
  for (let index = (style?.length ?? 0) - 1; index >= 0; index--) groups |= groupsOfProperty(style?.item(index) ?? "");
  return groups;
}

/** A name up to its first unusual character, which a selector would escape. */
function stem(name: string): string {
  return /^[\w-]*/.exec(name)?.[0].toLowerCase() ?? "";
}

/** For each selector of a list, one thing that its elements must have: `#id`, `.class`, `@attribute`, a tag, or `*`. */
function subjectsOf(selectors: string): string[] {
  let bare = selectors.replace(/\\(?:[\da-f]{1,6} ?|.)|"(?:\\.|[^"\\])*"/gis, "%");
  bare = bare.replace(/\[([\w-]+)(?:[~|^$*]?=[^\]]*)?\]/g, "@$1");
  for (let before = ""; before !== bare; ) [before, bare] = [bare, bare.replace(/\([^()]*\)|\[[^\]]*\]/g, "%")];
  return bare.split(",").flatMap((selector) => {
    const last = /[^ >+~]*$/.exec(selector.trimEnd())?.[0].replace(/^:root\b/, "html") ?? "";
    const [key = "*"] = /[#.@][a-z_][\w-]*/i.exec(last) ?? /^[a-z][\w-]*(?=$|:)/i.exec(last) ?? [];
    return last.includes("::") ? [] : key.toLowerCase();
  });
}

/** What one document's style sheets and animations could set, by the elements that they could set it on. */
export class Styling {
  private readonly bySubject = new Map<string, number>();
  private readonly animated = new Set<Element | null | undefined>();
  private readonly ofSubject = (subject: string): number => this.bySubject.get(subject) ?? 0;
  private readonly ofTag = memoize((tag) => this.ofSubject("*") | this.ofSubject(tag));
  private readonly ofAttribute = memoize((name) =>
    PLAIN_ATTRIBUTE.test(name) ? this.ofSubject(`@${name.toLowerCase()}`) : Styled.Any,
  );
  private readonly ofClasses = memoize((classes) =>
    classes.split(/[ \t\n\r\f]+/).reduce((groups, name) => groups | this.ofSubject(`.${stem(name)}`), 0),
  );

  private constructor(private rulesLeft: number) {}

  /** Nothing, if a sheet is closed to us, or if reading the rules would take longer than asking the elements. */
  static survey(owner: Document): Styling | undefined {
    const elements = owner.getElementsByTagName("*").length;
    if (elements < MIN_ELEMENTS || owner.contentType !== "text/html") return undefined;
    const styling = new Styling(elements);
    try {
      const sheets = [...owner.styleSheets, ...owner.adoptedStyleSheets].map(({ cssRules }) => cssRules);
      if (!sheets.every((rules) => styling.read(rules))) return undefined;
    } catch {
      return undefined;
    }
    for (const { effect } of owner.getAnimations()) styling.animated.add((effect as KeyframeEffect | null)?.target);
    return styling;
  }

  private read(rules: CSSRuleList): boolean {
    this.rulesLeft -= rules.length;
    if (this.rulesLeft < 0) return false;
    for (const rule of rules) {
      if (rule.type === CSSRule.KEYFRAMES_RULE || rule.type === CSSRule.FONT_FACE_RULE) continue;
      const { style, cssRules, styleSheet } = rule as CSSStyleRule & Partial<CSSImportRule>;
      const groups = declaredIn(style);
      const selectors = groups ? ((rule as CSSStyleRule).selectorText ?? "*") : "";
      if (groups) this.note(selectors, groups);
      // What a pseudo-element is given does not style its owner, so only its being there is noted.
      if (groups & Styled.Generated) this.note(selectors.replace(/::(before|after)/g, ":$1"), Styled.Generated);
      const inner = styleSheet?.cssRules ?? cssRules;
      if (inner && !this.read(inner)) return false;
    }
    return true;
  }

  private note(selectors: string, groups: number): void {
    for (const subject of subjectsOf(selectors)) this.bySubject.set(subject, this.ofSubject(subject) | groups);
  }

  /** For an element that has a plain tag, and lies in no shadow tree. */
  of(element: Element, tag: string, hasAttributes: boolean): number {
    if (this.animated.has(element) || closedHosts.has(element)) return Styled.Any;
    let groups = this.ofTag(tag);
    if (!hasAttributes) return groups;
    for (const name of element.getAttributeNames()) {
      groups |= this.ofAttribute(name);
      if (name === "class") groups |= this.ofClasses(element.getAttribute(name) ?? "");
      else if (name === "id") groups |= this.ofSubject(`#${stem(element.id)}`);
      else if (name === "style") groups |= declaredIn((element as HTMLElement).style);
    }
    return groups;
  }
}
