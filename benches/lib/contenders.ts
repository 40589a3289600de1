// The servers that the speed benchmark compares, and the floor, each behind the same few jobs.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { chromium } from "playwright-core";
import { chromiumPath, connect, porthole, type Server } from "./setup.ts";

export interface Running {
  pid: number;
  /** Opens a page and reads it; returns all the text that the agent gets for that. */
  open(url: string): Promise<string>;
  read(): Promise<string>;
  /** Clicks the button that a read showed as "Add one"; returns what it takes to see the outcome. */
  click(read: string): Promise<string>;
  close(): Promise<void>;
}

export interface Contender {
  name: string;
  kind: "ours" | "peer" | "floor";
  /** Resolves once `initialize` is answered. */
  start(): Promise<Running>;
}

const isRoot = process.getuid?.() === 0;

function refIn(read: string, pattern: RegExp): string {
  const ref = pattern.exec(read)?.[1];
  if (!ref) throw new Error(`no button in: ${read.slice(0, 500)}`);
  return ref;
}

function startPeer(name: string, flags: string[], variables: Record<string, string> = {}): Promise<Server> {
  const { bin } = JSON.parse(readFileSync(`node_modules/${name}/package.json`, "utf8")) as {
    bin: Record<string, string>;
  };
  return connect(process.execPath, [resolve("node_modules", name, Object.values(bin)[0] ?? ""), ...flags], variables);
}

export function startPlaywright(proxy: string, flags: string[]): Promise<Server> {
  const browser = [
    "--headless",
    "--isolated",
    "--executable-path",
    chromiumPath(),
    ...(isRoot ? ["--no-sandbox"] : []),
  ];
  return startPeer("@playwright/mcp", [...browser, "--proxy-server", proxy, "--proxy-bypass", "127.0.0.1", ...flags]);
}

/** Runs in the page: the style, box and text of each element. */
function bareWalk(): string {
  const facts = [...document.querySelectorAll("*")].map((element) => {
    const [style, box] = [getComputedStyle(element), element.getBoundingClientRect()];
    const text = [...element.childNodes]
      .map((node) => (node.nodeType === Node.TEXT_NODE ? node.nodeValue : ""))
      .join("");
    return [element.localName, style.display, style.visibility, box.x, box.y, box.width, box.height, text];
  });
  return JSON.stringify(facts);
}

/** `origin` doubles as the proxy of the other browsers, so that their background requests go nowhere. */
export function contenders(binary: string, origin: string): Contender[] {
  const ours = async (): Promise<Running> => {
    const server = await porthole(binary, ["--allow-acting"]);
    const read = (): Promise<string> => server.call("get_page_view", {});
    const click = (view: string): Promise<string> =>
      server.call("click", { location: refIn(view, /(e\d+) button "Add one"/) });
    return { ...server, read, click, open: async (url) => (await server.call("navigate", { url })) + (await read()) };
  };
  const playwright = async (): Promise<Running> => {
    // Its actions write their snapshot to a file, so the agent needs browser_snapshot to see the page.
    const server = await startPlaywright(origin, ["--snapshot-mode", "none"]);
    const read = (): Promise<string> => server.call("browser_snapshot", {});
    const click = async (view: string): Promise<string> =>
      (await server.call("browser_click", { target: refIn(view, /"Add one".*?\[ref=(\w+)\]/) })) + (await read());
    return {
      ...server,
      read,
      click,
      open: async (url) => (await server.call("browser_navigate", { url })) + (await read()),
    };
  };
  const devtools = async (): Promise<Running> => {
    const flags = [
      "--headless",
      "--isolated",
      `--executablePath=${chromiumPath()}`,
      `--proxyServer=${origin}`,
      "--viewport=1280x720",
    ];
    const quiet = [
      "--no-usage-statistics",
      "--no-performance-crux",
      "--no-page-id-routing",
      ...(isRoot ? ["--chromeArg=--no-sandbox"] : []),
    ];
    const server = await startPeer("chrome-devtools-mcp", [...flags, ...quiet], {
      CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1",
    });
    const read = (): Promise<string> => server.call("take_snapshot", {});
    const click = (view: string): Promise<string> =>
      server.call("click", { uid: refIn(view, /uid=(\S+) button "Add one"/), includeSnapshot: true });
    return {
      ...server,
      read,
      click,
      open: async (url) => (await server.call("navigate_page", { url, timeout: 120_000 })) + (await read()),
    };
  };
  const floor = async (): Promise<Running> => {
    const browser = await chromium.launch({
      executablePath: chromiumPath(),
      proxy: { server: origin, bypass: "127.0.0.1" },
    });
    const page = await browser.newPage();
    const read = (): Promise<string> => page.evaluate(bareWalk);
    const click = (): Promise<string> => page.click("button").then(read);
    return {
      pid: 0,
      read,
      click,
      open: (url) => page.goto(url, { timeout: 120_000 }).then(read),
      close: () => browser.close(),
    };
  };
  return [
    { name: "Porthole", kind: "ours", start: ours },
    { name: "Playwright MCP", kind: "peer", start: playwright },
    { name: "chrome-devtools-mcp", kind: "peer", start: devtools },
    { name: "Floor", kind: "floor", start: floor },
  ];
}
