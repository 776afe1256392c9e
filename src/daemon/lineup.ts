import { randomUUID } from "node:crypto";
import { distinct } from "../contract/collections.ts";
import { MODEL_KINDS, type ModelKind } from "../contract/delivery.ts";
import type { Allow } from "./choices.ts";
import type { NamedBackend } from "./clients/backends.ts";

/** A client, and the model that it is to use if not the one in its own settings. */
export interface Choice {
  backend: NamedBackend;
  model?: string;
  /** The agent and its reviewer run this with the same sign-in, so a usage limit that one meets holds both. */
  accountUuid: string;
}

export function choiceOf(backend: NamedBackend, model?: string): Choice {
  return { backend, model, accountUuid: randomUUID() };
}

/**
 * Who does each kind of job. After the first choice come its stand-ins: each works only while all before it are held
 * by a usage limit. A choice that is named for several kinds is one object.
 */
export type Lineup = Record<ModelKind, Choice[]>;

export function lineupOf(backend: NamedBackend): Lineup {
  const choices = [choiceOf(backend)];
  return { conversation: choices, build: choices, review: choices };
}

export function choicesIn(lineup: Lineup, kinds: readonly ModelKind[] = MODEL_KINDS): Choice[] {
  return distinct(kinds.flatMap((kind) => lineup[kind]));
}

export function backendsIn(lineup: Lineup, kinds?: readonly ModelKind[]): NamedBackend[] {
  return [...new Map(choicesIn(lineup, kinds).map(({ backend }) => [backend.name, backend])).values()];
}

/** What the owner should know of a client before leaving it alone. One that only reviews never gets more than `chorus`. */
export function caveatsOf(lineup: Lineup, backend: NamedBackend, allow: Allow): string[] {
  const works = backendsIn(lineup, ["conversation", "build"]).some(({ name }) => name === backend.name);
  return backend.caveats?.(works ? allow : "chorus") ?? [];
}

export function titleOf({ backend, model }: Choice): string {
  return model ? `${backend.title} with ${model}` : backend.title;
}
