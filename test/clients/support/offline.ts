import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Machine } from "./machine.ts";
import type { Model } from "./model.ts";

/** Each points a client at the scripted model. Call it before the installer, whose files it would overwrite. */

export function offlineClaudeCode(machine: Machine, model: Model): void {
  Object.assign(machine.env, {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    ENABLE_TOOL_SEARCH: "false",
  });
}

/** With the name of a current model, Codex calls tools from JavaScript. */
export function offlineCodex(machine: Machine, model: Model, { codeMode = false } = {}): void {
  machine.env.MOCK_API_KEY = "dummy";
  machine.write(
    ".codex/config.toml",
    `model = "${codeMode ? "gpt-6.2-sol" : "mock"}"
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "${model.url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
`,
  );
}

const OPENCODE_SETTINGS = ".config/opencode/opencode.json";

export function offlineOpenCode(machine: Machine, model: Model): void {
  Object.assign(machine.env, {
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    npm_config_offline: "true",
  });
  const options = { baseURL: `${model.url}/v1`, apiKey: "dummy" };
  machine.write(OPENCODE_SETTINGS, {
    model: "mock/m",
    provider: { mock: { npm: "@ai-sdk/openai-compatible", options, models: { m: { tool_call: true } } } },
  });
}

/** Adds to the user's settings, after `offlineOpenCode`. */
export function configureOpenCode({ home, write }: Machine, settings: object): void {
  write(OPENCODE_SETTINGS, { ...JSON.parse(readFileSync(join(home, OPENCODE_SETTINGS), "utf8")), ...settings });
}

/** With a model named, it asks no other model which one to use. */
export function offlineGemini(machine: Machine, model: Model, settings: object = {}): void {
  Object.assign(machine.env, { GOOGLE_GEMINI_BASE_URL: model.url, GEMINI_API_KEY: "dummy" });
  machine.write(".gemini/settings.json", {
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
    model: { name: "gemini-2.5-pro" },
    ...settings,
  });
}
