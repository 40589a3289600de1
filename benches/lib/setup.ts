// What the measurements share: a folder served on loopback, a browser's path, and an MCP client.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

export function tokens(text: string): number {
  return countTokens(text, { disallowedSpecial: new Set() });
}

export function pagesIn(folder: string): Map<string, string> {
  const names = readdirSync(folder).filter((name) => name.endsWith(".html"));
  if (names.length === 0) throw new Error(`${folder} holds no .html file`);
  return new Map(names.sort().map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

/** The policy keeps a saved page from loading anything off this server. */
export async function serve(pages: Map<string, string>): Promise<string> {
  const server = createServer((request, response) => {
    const page = pages.get(decodeURIComponent(request.url?.slice(1).split("?")[0] ?? ""));
    response.writeHead(page === undefined ? 404 : 200, {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": "default-src 'self' 'unsafe-inline' data:",
    });
    response.end(page);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  server.unref();
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export function chromiumPath(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const found = process.env.PORTHOLE_CHROMIUM_PATH ?? candidates.find(existsSync);
  if (!found) throw new Error("no Chromium on PATH; set PORTHOLE_CHROMIUM_PATH");
  return found;
}

export const scratch = mkdtempSync(join(tmpdir(), "bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export interface Server {
  pid: number;
  call(name: string, parameters: Record<string, unknown>): Promise<string>;
  close(): Promise<void>;
}

export async function connect(
  command: string,
  args: string[],
  variables: Record<string, string> = {},
  answer?: "decline",
): Promise<Server> {
  const env = { ...(process.env as Record<string, string>), ...variables };
  const transport = new StdioClientTransport({ command, args, env, cwd: scratch, stderr: "ignore" });
  const client = new Client({ name: "benches", version: "1" }, { capabilities: answer ? { elicitation: {} } : {} });
  if (answer) client.setRequestHandler(ElicitRequestSchema, () => ({ action: answer }));
  await client.connect(transport);
  return {
    pid: transport.pid ?? 0,
    async call(name, parameters) {
      const result = await client.callTool({ name, arguments: parameters }, undefined, { timeout: 300_000 });
      const text = (result.content as { text?: string }[]).map((block) => block.text ?? "").join("\n");
      if (result.isError) throw new Error(`${name} ${JSON.stringify(parameters)}: ${text}`);
      return text;
    },
    close: () => client.close(),
  };
}

export function portholeVariables(): Record<string, string> {
  return {
    PORTHOLE_AUTO_INSTALL: "off",
    PORTHOLE_CHROMIUM_PATH: chromiumPath(),
    PORTHOLE_STATE_DIR: scratch,
    PORTHOLE_DOWNLOAD_DIR: join(scratch, "downloads"),
    PORTHOLE_MAX_NAVIGATIONS: "100000",
    PORTHOLE_MAX_ACTIONS: "100000",
  };
}

export function porthole(binary: string, args: string[] = []): Promise<Server> {
  return connect(binary, args, portholeVariables());
}
