// Generated from the Rust types. To update: PORTHOLE_BLESS=1 cargo test --lib bindings && npm run build

export const Kind = {
  Text: 0,
  Block: 1,
  Region: 2,
  Heading: 3,
  Control: 4,
  Image: 5,
  List: 6,
  Item: 7,
  Table: 8,
  Row: 9,
  Cell: 10,
  Frame: 11,
  Code: 12,
  Quote: 13,
  Break: 14,
  Span: 15,
  Hidden: 16,
} as const;

export const Flag = {
  OnScreen: 1,
  Checked: 2,
  Unchecked: 4,
  Mixed: 8,
  Disabled: 16,
  Expanded: 32,
  Collapsed: 64,
  Selected: 128,
  Pressed: 256,
  Required: 512,
  ReadOnly: 1024,
  Invalid: 2048,
  Focused: 4096,
  Current: 8192,
  Secret: 16384,
  Filled: 32768,
  Modal: 65536,
  Cover: 131072,
  Scrolls: 262144,
  Beside: 524288,
  Header: 1048576,
  Paragraph: 2097152,
  Multiple: 4194304,
  Message: 8388608,
  CrossOrigin: 16777216,
  Virtual: 33554432,
  Editable: 67108864,
  OwnLine: 134217728,
  Preformatted: 268435456,
  Password: 536870912,
  Inert: 1073741824,
} as const;

export const Has = {
  Name: 32,
  Id: 64,
  Flags: 128,
  Role: 256,
  Value: 512,
  Extra: 1024,
} as const;

export const RISE_SHIFT = 11;

export const SEPARATOR = "\x7f";

export const BLOCKED_POPUP_MARK = "porthole:blocked-popup ";

export const ISOLATED_MARK = "/* porthole:isolated */";

export const INPUT_MARK = "porthole:input";

export const HOLDING_MARK = "porthole:holding";

export const MESSAGES_MARK = "porthole:messages ";

export const WORKERS_MARK = "/* porthole:workers */";

export const SECRETS_MARK = "porthole:keeps ";

export const THROWN_MARK = "porthole:thrown ";

export type Snapshot = {
/**
 * Changes with each navigation.
 */
document: string, version: string, url: string, base: string, title: string, contentType: string, loading: boolean, scroll: ScrollPosition, closedRoots: number, invisibleCharacters: number,
/**
 * A limit stopped the walk before the end of the page.
 */
cut: boolean,
/**
 * The values of password, card and code fields, for the vault.
 */
secrets: Array<string>,
/**
 * Local and session storage, for the vault.
 */
storage: Array<[string, string]>,
/**
 * A digest of the addresses of its first pictures.
 */
pictures: number, hoverSwaps: Array<HoverSwap>, nodes: Packed, };

/**
 * Words that stand in for others while the pointer is over their row.
 */
export type HoverSwap = {
/**
 * The innermost elements that hold both the words and the pointer.
 */
holders: Array<number>, shown: string, atRest: string, };

export type Packed = {
/**
 * For each node its head, then its id and flags if it has them.
 */
numbers: Array<number>,
/**
 * The nodes' names, roles and values, with a separator between them.
 */
texts: string, extras: Partial<Extra>[], };

export type Extra = { level: number,
/**
 * An input's type, where its role does not tell it.
 */
type: string, options: Array<string>,
/**
 * What a multiple choice holds, where the page draws it.
 */
chosen: Array<string>,
/**
 * How many characters fit a box that may be one of several for one value. -1 if only its width says so.
 */
room: number,
/**
 * Enter adds a line to it.
 */
lines: boolean, min: string, max: string, placeholder: string,
/**
 * What markup suggests that a nameless control or icon is.
 */
hint: string,
/**
 * What a tooltip or a data attribute calls a control that is only an icon. Unlike `hint`, it is in no anchor.
 */
icon: string,
/**
 * A state that only a class or a style shows: "on", "off" or "selected".
 */
looks: string, colspan: number, rowspan: number,
/**
 * Counted from 1, in a grid that leaves out cells.
 */
column: number,
/**
 * "ascending" or "descending", for a column's head.
 */
sorted: string,
/**
 * Rows that a grid says it has, drawn or not.
 */
rows: number,
/**
 * Columns that a grid says it has.
 */
columns: number,
/**
 * An item's place in an ordered list.
 */
number: number,
/**
 * How that place is drawn, if not as its digits: "b", "IV".
 */
marker: string,
/**
 * Its name without the values of the fields in its label, which change.
 */
steady: string, url: string, document: number, above: number, below: number, };

export type ScrollPosition = { above: number, below: number, height: number, };

export type Scroll = "by" | "screen" | "reveal" | "top" | "end" | "left" | "right";

export type Scrolled = { moved: number, above: number, below: number, height: number, };

export type Sweep = {
/**
 * `None` if the page itself scrolls.
 */
scroller: number | null,
/**
 * The height that it shows at once.
 */
screen: number,
/**
 * Columns too are drawn only near the screen.
 */
goesAcross: boolean, };

/**
 * How far it has come in drawing its rows.
 */
export type Drawing = { frames: number,
/**
 * Grows while a grid draws its cells, a few in each frame.
 */
elements: number,
/**
 * Grows with any change to them.
 */
changes: number, };

/**
 * In pixels, from the start of all that can be scrolled through.
 */
export type SweepFrame = { top: number, below: number, height: number, left: number, right: number, width: number, rows: Array<Placement | null>, cells: Array<Placement | null>, };

/**
 * Where a row lies on the way down, or a cell on the way across.
 */
export type Placement = { index: number | null, start: number, end: number,
/**
 * How far along the other way it begins.
 */
aside: number, pin: Pin | null, };

/**
 * The edge at which something stays while the rest scrolls.
 */
export type Pin = "start" | "end";

export type Matches = { ids: Array<number>, total: number, invalid: string | null, };

/**
 * What a selector could test in one document.
 */
export type Tested = {
/**
 * Each a name and a value.
 */
attributes: Array<[string, string]>,
/**
 * In the document's order.
 */
texts: Array<string>, };

/**
 * A document's visible elements, with the wrappers that a snapshot leaves out.
 */
export type Mirror = {
/**
 * The id of its frame in the document above, or 0.
 */
holder: number,
/**
 * In the document's order: an id, the parent's id, a tag, a role and traits. Id 0 stands for the next text.
 */
nodes: Array<[number, number, string, string, number]>, texts: Array<string>,
/**
 * An id, a name and a value, of those that locators ask for.
 */
attributes: Array<[number, string, string]>, };

/**
 * Whether the page is still working on something.
 */
export type PageActivity = { frames: number, mutations: number,
/**
 * Short timers that the action started and that have yet to fire.
 */
timers: number,
/**
 * Sockets that owe an answer to a message that the action sent.
 */
sockets: number,
/**
 * Whether such an answer was still coming when the wait for it ended.
 */
streaming: boolean, polls: Array<Poll>,
/**
 * Timers that typing set, and that may yet save it.
 */
saves: number,
/**
 * Whether the page has started a dedicated worker.
 */
workers: boolean,
/**
 * How many writes and new windows the page has asked for since the action began.
 */
writes: number, windows: number, animating: boolean, loading: boolean, hidden: boolean, };

/**
 * An address, without its query, that the page's own timers keep asking for.
 */
export type Poll = { address: string,
/**
 * How often the action has asked for it too.
 */
own: number, };

export type InputKind = "click" | "hover" | "keys";

export type Caret = "all" | "end" | "keep";

/**
 * How a field is left, so that the page takes in its text.
 */
export type Commit = "always" | "ifEntered" | "return" | "leave" | "dismiss";

export type FieldContent = { text: string,
/**
 * False if it is only what a code editor draws.
 */
isExact: boolean,
/**
 * Its end is selected, as a page's guess at the rest is.
 */
endsInCompletion: boolean,
/**
 * "heading", "list", "link" or "bold", for each part of a rich text that is one.
 */
formats: Array<string>, };

export type Prepared = { problem: Problem | null,
/**
 * What covers the element, innermost first.
 */
by: Array<number>, point: Point | null, facts: ElementFacts, };

export type DropPoint = { point: Point, covered: boolean, };

export type Problem = "changed" | "covered" | "disabled" | "unreachable";

/**
 * CSS pixels from the top left of the viewport.
 */
export type Point = { x: number, y: number, };

export type ElementFacts = {
/**
 * The control that input would operate: the button around an icon, or the field of a label.
 */
control: number, text: string, href: string, method: string, frameUrl: string, submits: boolean,
/**
 * Its markup says that it opens a menu, a panel or a dialog.
 */
opens: boolean, form: FormFacts | null,
/**
 * The first field that the browser would refuse to submit, and why.
 */
invalid: string, heading: string, title: string, dialog: string, };

export type FormFacts = {
/**
 * After `formmethod`: get, post or dialog.
 */
method: string,
/**
 * After `formaction`, resolved against the page.
 */
action: string,
/**
 * The label of the default button, which Enter in a field presses.
 */
submitLabel: string, fields: Array<FieldFacts>, };

export type FieldFacts = {
/**
 * An input's type, `textarea` or `select`; `password` also for a field that once was one.
 */
type: string, name: string, autocomplete: string, label: string, filled: boolean, checked: boolean,
/**
 * Only for hidden inputs, selects and the submitter, where it may be a command such as `_method=delete`.
 * Among a page's fields, only the mail addresses of one that cannot be seen.
 */
value: string,
/**
 * The labels of a select's chosen options.
 */
chosen: string, };

export type SelectOption = { label: string, value: string, disabled: boolean, selected: boolean, };

/**
 * What the reader says of an element that upstream would act on.
 */
export type Identity = {
/**
 * `None` in a frame of another origin.
 */
path: unknown, role: string, name: string, password: boolean, facts: ElementFacts, };

export type Metadata = { language: string,
/**
 * The decimal mark of its language. Empty if it names none.
 */
decimalMark: string,
/**
 * Its language's words for large numbers, such as "Mio.", each with its power of ten.
 */
magnitudes: Array<[string, number]>,
/**
 * Name and content, in the page's order; a name may repeat.
 */
meta: Array<[string, string]>, links: Array<Relation>, jsonLd: unknown[],
/**
 * Blocks that are not JSON.
 */
brokenJsonLd: number,
/**
 * In the shape of JSON-LD.
 */
microdata: unknown[], };

export type Relation = { rel: string, url: string,
/**
 * Its language or its media type.
 */
note: string, };

export type VisibleHtml = { html: string,
/**
 * A limit cut it short.
 */
cut: boolean,
/**
 * The page draws next to nothing, and this is its version for browsers without scripts.
 */
noscript: boolean, };

/**
 * From the top left of the page.
 */
export type Areas = { screen: Rect, page: Rect, element?: Rect, };

export type Styles = {
/**
 * From the viewport's top left.
 */
rect: Rect,
/**
 * Each property with its computed value, or null if the browser has no such property.
 */
values: Array<[string, string | null]>, };

/**
 * Times are in milliseconds. What the browser does not measure, or has not yet, is null.
 */
export type Vitals = { ttfb: number | null, fcp: number | null, lcp: number | null, lcp_element: string, cls: number | null, inp: number | null, requests: number,
/**
 * The slowest first.
 */
slowest: Array<Timing>, };

export type Timing = { url: string, kind: string, milliseconds: number,
/**
 * 0 from the cache, and for another origin that does not tell.
 */
bytes: number, };

/**
 * In CSS pixels.
 */
export type Rect = { x: number, y: number, width: number, height: number, };

export type FileInput = { multiple: boolean, disabled: boolean, accept: string, };

export type Audit = { violations: Array<Violation>,
/**
 * Rules that need a person's judgement.
 */
undecided: Array<string>, passed: number,
/**
 * A tag or rule that axe does not have; `known` then lists those it has.
 */
unknown: string | null, known: Array<string>, };

export type Violation = { rule: string, impact: string, help: string, tags: Array<string>, count: number,
/**
 * The first few hundred.
 */
places: Array<Place>, };

export type Place = { id: number,
/**
 * Its tag, with its id or classes.
 */
outline: string, fix: string, };

export type Evaluated = {
/**
 * What `typeof` says.
 */
kind: string, value: unknown,
/**
 * The value was too large to carry whole.
 */
cut: boolean, thrown: string | null, };

export type JobOutcome<T> = { "done": T } | { "failed": string };
