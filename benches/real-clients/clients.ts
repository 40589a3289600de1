// How each client takes what `porthole config` prints, and how it is run without a person, telemetry or updates.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { anthropic, type Dialect, google, openAi } from "./dialects.ts";

export interface Place {
  home: string;
  /** The scripted model's address. */
  model: string;
  env: Record<string, string>;
}

export interface RealClient {
  /** As `porthole config` takes it. */
  name: string;
  dialect: Dialect;
  variables(model: string): Record<string, string>;
  setUp(printed: string, place: Place): void;
  /** Node's arguments, before the prompt. */
  command: string[];
}

const installed = (path: string): string => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));
/** It finds the platform's binary without the package's install script. */
const CLAUDE = installed("@anthropic-ai/claude-code/cli-wrapper.cjs");

function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

const claudeCode: RealClient = {
  name: "claude-code",
  dialect: anthropic,
  variables: (model) => ({
    ANTHROPIC_BASE_URL: model,
    ANTHROPIC_API_KEY: "none",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_TELEMETRY: "1",
  }),
  setUp(printed, { home, env }) {
    const script = `claude() { "$NODE" "$CLAUDE" "$@"; }; ${printed}`;
    execFileSync("sh", ["-c", script], { cwd: home, env: { ...env, NODE: process.execPath, CLAUDE } });
  },
  command: [CLAUDE, "--allowedTools=mcp__porthole", "--print"],
};

const codex: RealClient = {
  name: "codex",
  dialect: openAi,
  variables: () => ({}),
  setUp(printed, { home, model }) {
    const own = `model = "scripted"
      model_provider = "scripted"
      model_providers.scripted = { name = "Scripted", base_url = "${model}/v1", wire_api = "responses" }
      check_for_update_on_startup = false
      analytics.enabled = false
      feedback.enabled = false
      features = { apps = false, plugins = false, remote_plugin = false, daemon_auto_start = false, daemon_updates = false }`;
    write(join(home, ".codex/config.toml"), `${own}\n${printed}`);
  },
  command: [installed("@openai/codex/bin/codex.js"), "exec", "--skip-git-repo-check"],
};

const gemini: RealClient = {
  name: "gemini",
  dialect: google,
  variables: (model) => ({ GOOGLE_GEMINI_BASE_URL: model, GEMINI_API_KEY: "none", GEMINI_CLI_TRUST_WORKSPACE: "true" }),
  setUp(printed, { home }) {
    const own = {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      security: { auth: { selectedType: "gemini-api-key" } },
    };
    write(join(home, ".gemini/settings.json"), JSON.stringify({ ...own, ...JSON.parse(printed) }));
  },
  command: [
    installed("@google/gemini-cli/bundle/gemini.js"),
    "--model=gemini-2.5-flash",
    "--approval-mode=yolo",
    "--prompt",
  ],
};

export const CLIENTS = [claudeCode, codex, gemini];
