// The official MCP client, with a person who allows every prompt, on Porthole over stdio or HTTP.
import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { ElicitRequestSchema, ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { scratch } from "./setup.ts";

export interface Answer {
  text: string;
  isError: boolean;
  images: number;
}

export class Agent {
  readonly client = new Client({ name: "checks", version: "1" }, { capabilities: { elicitation: { form: {} } } });
  readonly prompts: string[] = [];
  listChanges = 0;

  static async on(transport: Transport): Promise<Agent> {
    const agent = new Agent();
    agent.client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
      agent.prompts.push(params.message);
      return { action: "accept", content: { decision: "Allow" } };
    });
    agent.client.setNotificationHandler(ToolListChangedNotificationSchema, () => void agent.listChanges++);
    await agent.client.connect(transport);
    return agent;
  }

  static stdio(command: string, args: string[], cwd = scratch): Promise<Agent> {
    return Agent.on(new StdioClientTransport({ command, args, env: environment(), cwd, stderr: "inherit" }));
  }

  static http(url: string, headers: Record<string, string> = {}): Promise<Agent> {
    return Agent.on(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  }

  async try(name: string, parameters: object = {}): Promise<Answer> {
    const result = await this.client.callTool({ name, arguments: { ...parameters } }, undefined, { timeout: 200_000 });
    const blocks = result.content as { type: string; text?: string }[];
    const text = blocks.flatMap((block) => block.text ?? []).join("\n");
    return { text, isError: result.isError === true, images: blocks.filter(({ type }) => type === "image").length };
  }

  async call(name: string, parameters: object = {}): Promise<string> {
    const { text, isError } = await this.try(name, parameters);
    if (isError) throw new Error(`${name} ${JSON.stringify(parameters)}: ${text}`);
    return text;
  }

  async toolNames(prefix: string): Promise<string[]> {
    return (await this.client.listTools()).tools.map(({ name }) => name).filter((name) => name.startsWith(prefix));
  }
}

function environment(): Record<string, string> {
  const own = { PORTHOLE_AUTO_INSTALL: "off", PORTHOLE_PROXY: "off", PORTHOLE_STATE_DIR: `${scratch}/state` };
  return { ...(process.env as Record<string, string>), ...own, PORTHOLE_UPDATE_CHECK: "off" };
}

export interface HttpServer {
  url: string;
  process: ChildProcess;
}

/** Starts `serve --http` on a free port. It ends with this process. */
export function serveHttp(binary: string, args: string[], variables: Record<string, string> = {}): Promise<HttpServer> {
  const env = { ...environment(), ...variables };
  const child = spawn(binary, ["serve", "--http", "--port", "0", ...args], {
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  process.on("exit", () => child.kill());
  return new Promise((resolve, reject) => {
    let said = "";
    child.on("close", () => reject(new Error(said)));
    createInterface(child.stderr).on("line", (line) => {
      said += line;
      const url = /listening on (\S+)/.exec(line)?.[1];
      if (url) resolve({ url, process: child });
    });
  });
}
