// The entry point in the isolated world. It collects facts; every decision is made in Rust.
import { activity, muteDialogs, startAction } from "./acting/activity";
import { chips, editorMarkup, editorsContent, fieldContent, markSecret, putsDayFirst } from "./acting/field-content";
import { frameCommands } from "./acting/frames";
import { cancelDrag, carryDrag, dropDrag, expectDoubleClick, insertText, liftDrag } from "./acting/gestures";
import { release } from "./acting/guard";
import { commit, content, focus, focused, options, prepare, select, setValue, submitButtons } from "./acting/input";
import { aimAtSpan, selectedSpan, selectSpan } from "./acting/passages";
import { dropPoint, guardHover, prepareAt } from "./acting/pointing";
import { scroll } from "./acting/scroll";
import { insertLines, landedKeys, paste, resetBlock, watchKeys } from "./acting/typing";
import { dataCommands } from "./data/commands";
import { fields } from "./data/field-summaries";
import { idFloor } from "./dom/elements";
import { storedValues } from "./dom/storage";
import { tidy } from "./dom/text";
import { sharesOrigin } from "./locating/identify";
import { mirror, mirroredAttribute, pinMirrored } from "./locating/mirror";
import { tested } from "./locating/probing";
import { dropDownAt, identify, query } from "./locating/query";
import { snapshot } from "./snapshot/snapshot";

const commands: Record<string, (command: never, root: Element) => unknown> = {
  aimAtSpan,
  selectedSpan,
  selectSpan,
  commit,
  content,
  chips,
  editorMarkup,
  editorsContent,
  fieldContent,
  insertLines,
  landedKeys,
  markSecret,
  paste,
  putsDayFirst,
  resetBlock,
  submitButtons,
  watchKeys,
  dropDownAt,
  dropDrag,
  expectDoubleClick,
  insertText,
  liftDrag,
  focus,
  focused,
  identify,
  sharesOrigin: () => sharesOrigin(),
  options,
  prepare,
  fields,
  ...dataCommands,
  ...frameCommands,
  activity,
  cancelDrag,
  carryDrag,
  dropPoint,
  guardHover,
  muteDialogs,
  prepareAt,
  release,
  select,
  setValue,
  query,
  tested,
  mirror,
  mirroredAttribute,
  pinMirrored,
  scroll,
  snapshot,
  startAction,
  storedValues,
  title: () => tidy(document.title),
};

/** Answers with JSON, or with an element for the driver to act on. */
export function run(json: string, root: Element): string | Element {
  try {
    const command = JSON.parse(json) as { op: string; floor?: number };
    // The frame has gone to another document, which may be of any origin.
    if (command.floor && command.floor !== idFloor) throw new Error("detached");
    const handler = commands[command.op];
    if (!handler) throw new Error(`unknown command ${command.op}`);
    const answer = handler(command as never, root) ?? null;
    return (answer as Node | null)?.nodeType === Node.ELEMENT_NODE ? (answer as Element) : JSON.stringify(answer);
  } catch (error) {
    return JSON.stringify({ error: String((error as Error)?.message ?? error).toWellFormed() });
  }
}
