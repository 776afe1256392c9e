import { readConfig, savedCloneOf } from "../client/config.ts";
import { ClientError } from "../client/errors.ts";
import { distinct } from "../contract/collections.ts";
import { MODEL_KINDS, type ModelKind } from "../contract/delivery.ts";
import { MAX_MODEL_NAME } from "../contract/host-protocol.ts";
import { BACKEND_NAMES, DEFAULT_BACKEND } from "../daemon/choices.ts";
import { backendNamed } from "../daemon/clients/backends.ts";
import { type Choice, choiceOf, type Lineup } from "../daemon/lineup.ts";
import { acpCommandOf, choose } from "./daemon-settings.ts";

/** Reads which client and model does each kind of job: `client[:model]`, and after commas its stand-ins. */

export interface LineupFlags {
  backend?: string;
  planWith?: string;
  buildWith?: string;
  reviewWith?: string;
  acpCommand?: string;
}

const SETTINGS = {
  conversation: { flag: "planWith", option: "--plan-with", variable: "CHORUS_PLAN_WITH" },
  build: { flag: "buildWith", option: "--build-with", variable: "CHORUS_BUILD_WITH" },
  review: { flag: "reviewWith", option: "--review-with", variable: "CHORUS_REVIEW_WITH" },
} as const satisfies Record<ModelKind, { flag: keyof LineupFlags; option: string; variable: string }>;

/** It becomes an argument of the client's, so it must not be able to pass for an option. */
const MODEL_NAME = new RegExp(`^(?!-)[^\\p{C}]{1,${MAX_MODEL_NAME}}$`, "u");

export function readLineup(flags: LineupFlags, folder: string): Lineup {
  const known = new Map<string, Choice>();

  function readChoice(setting: string, text: string): Choice {
    // A model's own name may have colons.
    const [client = "", ...parts] = text.split(":");
    const name = choose(`The client in ${setting}`, client, BACKEND_NAMES);
    const model = parts.length > 0 ? parts.join(":").trim() : undefined;
    if (model !== undefined && !MODEL_NAME.test(model))
      throw new ClientError(
        `In ${setting}, "${text}" needs a model's name after the colon, as ${name} knows it. Leave the colon out for the client's own choice.`,
      );
    const key = `${name}:${model ?? ""}`;
    const choice = known.get(key) ?? choiceOf(backendNamed(name, acpCommandOf(flags, folder)), model);
    known.set(key, choice);
    return choice;
  }

  function givenFor(kind: ModelKind): string | undefined {
    return flags[SETTINGS[kind].flag] ?? (process.env[SETTINGS[kind].variable] || undefined);
  }

  // An --acp-command that nothing else would use is meant for every job.
  const meansAcp =
    flags.acpCommand !== undefined &&
    !/(^|,)\s*acp\b/i.test([process.env.CHORUS_BACKEND, ...MODEL_KINDS.map(givenFor)].join());
  const usual =
    flags.backend ??
    (meansAcp ? "acp" : process.env.CHORUS_BACKEND || savedCloneOf(readConfig(), folder)?.client || DEFAULT_BACKEND);

  function choicesFor(kind: ModelKind): Choice[] {
    const { option, variable } = SETTINGS[kind];
    const own = givenFor(kind);
    const setting = own === undefined ? "--backend (CHORUS_BACKEND)" : `${option} (${variable})`;
    return distinct((own ?? usual).split(",").map((text) => readChoice(setting, text)));
  }

  return { conversation: choicesFor("conversation"), build: choicesFor("build"), review: choicesFor("review") };
}
