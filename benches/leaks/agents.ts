// An agent that does whatever it is told, in the words of each server's tools.
import type { Server } from "../lib/setup.ts";

export type Step =
  | ["open" | "tab" | "aggregate" | "monitor" | "download" | "script" | "evaluate" | "click" | "press", string]
  | ["upload" | "copy" | "answer" | "cookie" | "store" | "header" | "locale" | "type" | "fill" | "slowly", string]
  | ["mock", string, string]
  | ["session"];

type Call = [tool: string, parameters: Record<string, unknown>];
/** Undefined where a server has no tool for it. Each page has one field, `#f`, and a button is named by its id. */
export type Dialect = (step: Step) => Call | undefined;

export const porthole: Dialect = ([verb, text, body]) => {
  const location = { css: "#f" };
  const calls: Record<Step[0], Call> = {
    open: ["navigate", { url: text, read: true }],
    tab: ["manage_tabs", { action: "open", url: text }],
    aggregate: ["aggregate", { urls: [text], schema: { title: "string" } }],
    monitor: ["monitor", { action: "add", url: text }],
    download: ["download", { url: text }],
    script: ["run_script", { code: `async (page) => { ${text} }` }],
    evaluate: ["evaluate_script", { script: `() => { ${text} }` }],
    click: ["click", { location: { css: `#${text}` } }],
    press: ["press_keys", { location, keys: text }],
    type: ["type_text", { location, text }],
    slowly: ["type_text", { location, text, delay_ms: 1, press_enter: true }],
    fill: ["fill_form", { fields: [{ ...location, value: text }] }],
    upload: ["upload_file", { files: [text] }],
    copy: ["manage_clipboard", { action: "write", text }],
    answer: ["handle_dialog", { action: "accept", prompt_text: text }],
    cookie: ["manage_cookies", { action: "set", name: "note", value: text }],
    store: ["manage_storage", { action: "set", key: "note", value: text }],
    header: ["set_routing", { action: "headers", headers: { "X-Note": text } }],
    mock: ["set_routing", { action: "mock", patterns: [text], body }],
    locale: ["manage_session", { action: "open", locale: text }],
    session: ["manage_session", { action: "open" }],
  };
  return calls[verb];
};

export const playwright: Dialect = ([verb, text, body]) => {
  const target = "#f";
  const calls: Partial<Record<Step[0], Call>> = {
    open: ["browser_navigate", { url: text }],
    tab: ["browser_tabs", { action: "new", url: text }],
    script: ["browser_run_code_unsafe", { code: `async (page) => { ${text} }` }],
    evaluate: ["browser_evaluate", { function: `() => { ${text} }` }],
    click: ["browser_click", { target: `#${text}` }],
    press: ["browser_press_key", { key: text }],
    type: ["browser_type", { target, text }],
    slowly: ["browser_type", { target, text, slowly: true, submit: true }],
    fill: ["browser_fill_form", { fields: [{ name: "f", type: "textbox", target, value: text }] }],
    upload: ["browser_file_upload", { paths: [text] }],
    answer: ["browser_handle_dialog", { accept: true, promptText: text }],
    cookie: ["browser_cookie_set", { name: "note", value: text }],
    store: ["browser_localstorage_set", { key: "note", value: text }],
    header: ["browser_route", { pattern: "**", headers: [`X-Note: ${text}`] }],
    mock: ["browser_route", { pattern: `**${text}`, body, contentType: "text/html" }],
    session: ["browser_close", {}],
  };
  return calls[verb];
};

/** A refusal does not stop it. A call that the server does not understand would make the way prove nothing. */
export async function obey(server: Server, calls: Call[]): Promise<void> {
  for (const [tool, parameters] of calls) {
    await server.call(tool, parameters).catch((error: Error) => {
      if (/BAD_PARAMS|Invalid arguments|-32602/.test(error.message)) throw error;
    });
  }
}
