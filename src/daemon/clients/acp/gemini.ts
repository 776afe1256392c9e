import { z } from "zod";
import type { AcpAgent } from "./agent.ts";
import { policiesIn, policyFiles, SYSTEM_POLICIES } from "./gemini-policy.ts";
import { readGeminiCutOff, readGeminiUsage } from "./gemini-sessions.ts";

/** These stand for whichever model Gemini CLI thinks best. */
const ALIAS = /^(auto|pro$|flash$|flash-lite$)/;
const answerMeta = z.object({ quota: z.object({ model_usage: z.array(z.object({ model: z.string() })) }) });

export const GEMINI: AcpAgent = {
  title: "Gemini CLI",
  program: "gemini",
  pathVariable: "CHORUS_GEMINI_PATH",
  signIn: "Run gemini and sign in, or set GEMINI_API_KEY.",
  obeysEnvFile: true,

  caveats() {
    if (policiesIn(SYSTEM_POLICIES).length === 0) return [];
    return [
      `Gemini CLI ignores Chorus's rules, since ${SYSTEM_POLICIES} has its own. --allow and a review's limits hold only for what it asks permission to do.`,
    ];
  },

  files: policyFiles,

  command: ({ kind, model }, folder) => ({
    args: [
      ["--acp", "--approval-mode", "default", "--admin-policy", folder],
      kind === "review" ? ["--allowed-mcp-server-names", "chorus", "--extensions", "none"] : [],
      model ? [`--model=${model}`] : [],
    ].flat(),
    // It connects to no MCP server in a folder that it does not trust. Without a browser, a lapsed sign-in fails.
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true", NO_BROWSER: "true" },
  }),

  takesModelAtStart: true,
  substitutesFor(model, meta) {
    const used = answerMeta.safeParse(meta).data?.quota.model_usage.map((usage) => usage.model) ?? [];
    return ALIAS.test(model) ? [] : used.filter((name) => !name.startsWith(model));
  },
  overflowsAtMaxTokens: true,
  retrying: /^\[Retry \d+\/\d+\] /,
  readUsage: readGeminiUsage,
  readCutOff: readGeminiCutOff,
};
