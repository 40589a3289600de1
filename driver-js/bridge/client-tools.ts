// One client's instance of upstream's tools. It is given that client's contexts, and never sees the others.
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Browser, BrowserContext, Frame, Locator } from "playwright-core";
import { installMasking } from "./masking";
import { collectTrace } from "./traces";
import { allTools, type Backend, type Config, guidOf, type Tab, type Tabs, upstream } from "./upstream";

export interface Setup {
  context: string;
  /** Where upstream writes. Rust redacts each file on its way from there to the user's folder. */
  folder: string;
  scratch: string;
  style: string;
  capabilities: string[];
  /** Launch settings, as upstream's configuration has them. */
  options: { timeouts: { action: number; navigation: number }; console: { level: string }; testIdAttribute?: string };
  /** In a person's browser: the agent's own tabs, and the others that it may see. */
  attached: { own: string[]; seen: string[] } | null;
}

export interface ToolCall {
  name: string;
  arguments: unknown;
  page?: string;
  secrets?: Record<string, string>;
  /** No gate was passed, because a dialog is open and upstream will refuse the call. */
  blocked?: boolean;
  /** The server has dismissed the page's dialog, which this connection may not have heard yet. */
  dismissed?: boolean;
}

const ARRIVAL_MS = 5000;

/** This connection may hear of something a moment after the server's own did. */
async function arrived<T>(find: () => T | undefined, what: string): Promise<T> {
  for (const until = Date.now() + ARRIVAL_MS; Date.now() < until; await pause(5)) {
    const found = find();
    if (found) return found;
  }
  throw new Error(`${what} is gone.`);
}

function contextOf(browser: Browser, guid: string): Promise<BrowserContext> {
  return arrived(() => browser.contexts().find((context) => guidOf(context) === guid), "The browser context");
}

export class ClientTools {
  private isOpening = false;

  private constructor(
    private readonly browser: Browser,
    private readonly setup: Setup,
    private readonly config: Config,
    private readonly backend: Backend,
    private readonly take: Tabs["_onPageCreated"],
  ) {}

  static async open(browser: Browser, setup: Setup): Promise<ClientTools> {
    const context = await contextOf(browser, setup.context);
    for (const page of context.pages()) installMasking(page, setup.style);
    context.on("page", (page) => installMasking(page, setup.style));
    const config = {
      ...setup.options,
      capabilities: setup.capabilities,
      codegen: "typescript",
      timeouts: { ...setup.options.timeouts, expect: 5000, settle: 500 },
      outputDir: setup.folder,
      filePaths: "absolute",
      webmcp: false,
      // Rust has checked every path and address.
      allowUnrestrictedFileAccess: true,
    };
    const backend = new upstream.BrowserBackend(config, context, allTools);
    await backend.initialize({ cwd: setup.folder });
    const { _onPageCreated: take } = backend._context;
    const tools = new ClientTools(browser, setup, config, backend, take.bind(backend._context));
    backend._context._onPageCreated = (page, isolated) => {
      if (!setup.attached || tools.isOpening) tools.take(page, isolated);
    };
    await backend._context.ensureBrowserContext();
    return tools;
  }

  /**
   * Upstream takes over the file choosers and downloads of every tab that it knows. So in a person's browser it knows
   * just these.
   */
  async keepTo(pages: string[]): Promise<void> {
    for (const tab of this.tabs.tabs().filter((tab) => !pages.includes(guidOf(tab.page)))) {
      this.tabs._onPageClosed(tab);
      await tab.dispose();
    }
    const context = await this.tabs.ensureBrowserContext();
    for (const guid of pages.filter((guid) => !this.tabs.tabs().some((tab) => guidOf(tab.page) === guid))) {
      const page = await arrived(() => context.pages().find((page) => guidOf(page) === guid), "").catch(() => {});
      if (page) this.take(page);
    }
  }

  private get tabs(): Tabs {
    return this.backend._context;
  }

  private tab(page: string): Promise<Tab> {
    return arrived(() => this.tabs.tabs().find((tab) => guidOf(tab.page) === page), "The page");
  }

  /** Upstream's own refusal of arguments that do not fit. */
  async check({ name, arguments: given }: ToolCall): Promise<object> {
    const fits = allTools.find((tool) => tool.schema.name === name)?.schema.inputSchema.safeParse(given).success;
    return fits ? {} : { refusal: (await this.backend.callTool(name, given)).content[0]?.text };
  }

  /** The frame and the selector by which upstream will find a target; without one, of what has the focus. */
  async find({ page, target }: { page: string; target?: string }): Promise<object> {
    const tab = await this.tab(page);
    const place = (frame: Frame, locator: Locator): object => ({
      found: { frame: guidOf(frame), selector: (locator as unknown as { _selector: string })._selector },
    });
    if (target === undefined) {
      for (const frame of tab.page.frames()) {
        const focused = frame.locator("*:focus:not(iframe):not(frame)").last();
        if (await focused.count().catch(() => 0)) return place(frame, focused);
      }
      return {};
    }
    try {
      const { locator } = await tab.targetLocator({ target });
      if ((await locator.count()) > 1) await locator.getAttribute("id");
      return place(tab.page.mainFrame(), locator);
    } catch (error) {
      return { refusal: `### Error\n${error}` };
    }
  }

  async pages(): Promise<string[]> {
    return this.tabs.tabs().map((tab) => guidOf(tab.page));
  }

  /** Opens the tab of a coming `browser_tabs` call. A new isolated context is one that Rust made, with its proxy. */
  async openTab({ isolated, context }: { isolated?: string; context?: string }): Promise<string> {
    this.tabs._createIsolatedContext = () => contextOf(this.browser, context ?? "");
    this.isOpening = true;
    try {
      return guidOf((await this.tabs.newTab(isolated)).page);
    } finally {
      this.isOpening = false;
    }
  }

  async noteReset({ page }: { page: string }): Promise<void> {
    (await this.tab(page)).logErrorMessage("Page crashed and was reset to about:blank.");
  }

  async call({ name, arguments: given, page, secrets, blocked, dismissed }: ToolCall): Promise<object> {
    const { tabs } = this;
    const tab = page === undefined ? undefined : await this.tab(page);
    if (tab) {
      const dialog = () => tab.modalStates().find((state) => state.type === "dialog");
      if (dismissed) tab.clearModalState(dialog());
      if (blocked) await arrived(dialog, "The dialog");
      tabs._setCurrentTab(tab);
    }
    const { newTab } = tabs;
    if (tab && name === "browser_tabs") tabs.newTab = async () => tab;
    const traces = name === "browser_stop_tracing" ? (tabs._tracing?.traces ?? []) : [];
    this.config.secrets = secrets;
    try {
      const result = await this.backend.callTool(name, given);
      for (const trace of traces) collectTrace(this.setup.scratch, trace.name, join(this.setup.folder, "traces"));
      const current = tabs.currentTab();
      return { ...result, page: current && guidOf(current.page) };
    } finally {
      tabs.newTab = newTab;
      this.config.secrets = undefined;
    }
  }

  close(): Promise<void> {
    return this.backend.dispose();
  }
}
