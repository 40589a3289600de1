// The entry point in the isolated world. It collects facts; every decision is made in Rust.

import { dataCommands } from "./data/commands";
import { dropDrag, expectDoubleClick, insertText, liftDrag } from "./gestures";
import { release } from "./guard";
import { sharesOrigin } from "./identify";
import { commit, content, focus, focused, options, prepare, select, setValue, submitButton } from "./input";
import { pulse, startAction } from "./pulse";
import { identify, pinWords, query } from "./query";
import { scroll } from "./scroll";
import { snapshot, storedValues } from "./snapshot";
import { tidy } from "./text";
import { fields } from "./walls";

const commands: Record<string, (command: never, root: Element) => unknown> = {
  commit,
  content,
  dropDrag,
  expectDoubleClick,
  insertText,
  liftDrag,
  focus,
  focused,
  identify,
  sharesOrigin: () => sharesOrigin(),
  options,
  pinWords,
  prepare,
  fields,
  ...dataCommands,
  pulse,
  release,
  select,
  setValue,
  submitButton,
  query,
  scroll,
  snapshot,
  startAction,
  storedValues,
  title: () => tidy(document.title),
};

/** Answers with JSON, or with an element for the driver to act on. */
export function run(json: string, root: Element): string | Element {
  try {
    const command = JSON.parse(json) as { op: string };
    const handler = commands[command.op];
    if (!handler) throw new Error(`unknown command ${command.op}`);
    const answer = handler(command as never, root) ?? null;
    return (answer as Node | null)?.nodeType === Node.ELEMENT_NODE ? (answer as Element) : JSON.stringify(answer);
  } catch (error) {
    return JSON.stringify({ error: String((error as Error)?.message ?? error).toWellFormed() });
  }
}
