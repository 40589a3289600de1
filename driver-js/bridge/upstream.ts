// The parts of the pinned driver's package that the bridge uses. Some are private to it: the parity check holds them.
import { createRequire } from "node:module";
import { join } from "node:path";
import type { BrowserContext, BrowserType, Locator, Page } from "playwright-core";

export interface Tool {
  capability: string;
  schema: {
    name: string;
    title: string;
    description: string;
    type: string;
    inputSchema: { safeParse(value: unknown): { success: boolean } };
  };
}

export interface Tab {
  page: Page;
  modalStates(): { type: string }[];
  dispose(): Promise<void>;
  logErrorMessage(text: string): void;
  clearModalState(state: unknown): void;
  targetLocator(parameters: { target: string }): Promise<{ locator: Locator }>;
}

export interface Tabs {
  tabs(): Tab[];
  currentTab(): Tab | undefined;
  newTab(isolatedContext?: string): Promise<Tab>;
  ensureBrowserContext(): Promise<BrowserContext>;
  _onPageCreated(page: Page, isolatedContext?: string): void;
  _onPageClosed(tab: Tab): void;
  _setCurrentTab(tab: Tab): void;
  _createIsolatedContext(name: string): Promise<BrowserContext>;
  _tracing?: { traces: { name: string }[] };
}

export interface ToolResult {
  content: { type: string; text?: string }[];
  isError?: boolean;
}

export interface Backend {
  _context: Tabs;
  initialize(client: { cwd: string }): Promise<void>;
  callTool(name: string, parameters: unknown): Promise<ToolResult>;
  dispose(): Promise<void>;
}

export interface Config {
  secrets?: Record<string, string>;
  [key: string]: unknown;
}

interface Tools {
  BrowserBackend: new (config: Config, context: BrowserContext, tools: Tool[]) => Backend;
  Tab: { prototype: { _handleConsoleMessage(message: { text: string }): void } };
  browserTools: Tool[];
  filteredTools(config: { capabilities: string[] }): Tool[];
}

const load = createRequire(join(process.argv[2] ?? "", "cli.js"));

export const { tools: upstream } = load("./lib/coreBundle.js") as { tools: Tools };
export const browserTypes = load("./index.js") as Record<"chromium" | "firefox" | "webkit", BrowserType>;
export const allTools = upstream.filteredTools({ capabilities: upstream.browserTools.map((tool) => tool.capability) });

/** An object has the same one on every connection to its browser. */
export function guidOf(object: object): string {
  return (object as { _guid: string })._guid;
}
