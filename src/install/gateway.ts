import { chmod } from "node:fs/promises";
import { REPLY_BYTES_HEADER } from "../contract/replies.ts";
import { REVIEWER_SERVER, REVIEWING_AND_DECIDING_TOOLS } from "../contract/reviewers.ts";
import type { Edit, Format, Path } from "../editing/edits.ts";
import { editEnv, type Variables } from "../editing/env.ts";
import { expandPath } from "../expand-path.ts";
import { planSettings, planText, save, writeText } from "./files.ts";
import type { ClientModule, Machine, Setup } from "./installer.ts";
import { authorizationIn, copyPlugin } from "./plugin.ts";

const KEY_VARIABLE = "CHORUS_API_KEY";
const REVIEWER_KEY_VARIABLE = "CHORUS_REVIEWER_API_KEY";
/** The mode of `.env`, which holds the keys. */
const OWNER_ONLY = 0o600;

export interface McpEntry {
  headers?: object;
  codex?: { defaultToolsApprovalMode?: string; default_tools_approval_mode?: string };
}

export type McpEntries = Record<string, McpEntry | null>;

type GatewayFiles = Record<"plugin" | "config" | "variables", string>;

/** What differs between OpenClaw and Hermes. Both fill in `${NAME}` from a `.env` of their own. */
interface Gateway<Config> {
  filesOf(machine: Machine): GatewayFiles;
  format: Format;
  mcp: {
    /** Where its MCP entries are. */
    path: string[];
    entriesIn(saved: Config): McpEntries | undefined;
    /** What else an entry needs, with paths from the entry. */
    extras(saved: McpEntry): Edit[];
    /** The largest reply that it shows to a model uncut. A limit that the user has set stays. */
    replyBytes: number;
    /** The key under which an entry lists its tools. */
    toolFilter: string;
  };
  /** What to put in `.env`, if more than the keys. */
  variables?(setup: Setup, keys: Variables): Variables;
  /** The edits that switch the plugin on, and what the user then has to know. */
  enable(saved: Config, files: GatewayFiles): { edits: Edit[]; notes: string[] };
}

export function gatewayModule<Config>({ filesOf, format, mcp, variables, enable }: Gateway<Config>): ClientModule {
  const noReviewer: Edit[] = [[[...mcp.path, REVIEWER_SERVER], undefined]];

  /** Keeps what else the user set on the entry, but no other way to reach the server or to sign in. */
  function pointAt(saved: Config, name: string, url: string, variable: string): Edit[] {
    const set = (value: unknown, ...keys: Path): Edit => [[...mcp.path, name, ...keys], value];
    const entry = mcp.entriesIn(saved)?.[name] ?? {};
    const otherKeys = authorizationIn(entry.headers).filter((key) => key !== "Authorization");
    const hasLimit = Object.keys(entry.headers ?? {}).some(
      (key) => key.toLowerCase() === REPLY_BYTES_HEADER.toLowerCase(),
    );
    return [
      set(`${url}/api/mcp`, "url"),
      set(`Bearer \${${variable}}`, "headers", "Authorization"),
      ...otherKeys.map((key) => set(undefined, "headers", key)),
      ...["command", "args", "auth"].map((key) => set(undefined, key)),
      ...(hasLimit ? [] : [set(String(mcp.replyBytes), "headers", REPLY_BYTES_HEADER)]),
      ...mcp.extras(entry).map(([keys, value]) => set(value, ...keys)),
      ...(name === REVIEWER_SERVER ? [set(REVIEWING_AND_DECIDING_TOOLS, mcp.toolFilter, "include")] : []),
    ];
  }

  return {
    pluginFolder: (machine) => filesOf(machine).plugin,

    // The entry goes before its variable, since a running gateway reloads its settings as they change.
    planWithoutReviewer: (machine) =>
      Promise.all([
        planSettings(filesOf(machine).config, format, () => noReviewer),
        planText(filesOf(machine).variables, (saved) => editEnv(saved, { [REVIEWER_KEY_VARIABLE]: undefined })),
      ]),

    async install(setup) {
      const { agent, reviewer } = setup;
      const files = filesOf(setup);
      const notes: string[] = [];
      const config = await planSettings<Config>(files.config, format, (saved) => {
        const enabling = enable(saved, files);
        notes.push(...enabling.notes);
        return [
          ...pointAt(saved, "chorus", agent.url, KEY_VARIABLE),
          ...(reviewer ? pointAt(saved, REVIEWER_SERVER, reviewer.url, REVIEWER_KEY_VARIABLE) : noReviewer),
          ...enabling.edits,
        ];
      });
      const keys = { [KEY_VARIABLE]: agent.key, [REVIEWER_KEY_VARIABLE]: reviewer?.key };
      const env = await planText(files.variables, (saved) => editEnv(saved, variables?.(setup, keys) ?? keys));

      // For the same reason, all that the settings name is there before they are.
      await copyPlugin(setup, files.plugin);
      if (env.isChange) await writeText(env.file, env.text, OWNER_ONLY);
      else await chmod(env.file, OWNER_ONLY);
      return { paths: [files.plugin, env.file, ...(await save(config))], notes };
    },
  };
}

/** The path in a variable, which may start with `~`. */
export function pathIn(value: string | undefined, home: string): string | undefined {
  const path = value?.trim();
  return path ? expandPath(path, home) : undefined;
}
