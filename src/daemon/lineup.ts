import { distinct } from "../contract/collections.ts";
import { MODEL_KINDS, type ModelKind } from "../contract/delivery.ts";
import type { NamedBackend } from "./clients/backends.ts";

/** A client, and the model that it is to use if not the one in its own settings. */
export interface Choice {
  backend: NamedBackend;
  model?: string;
}

/**
 * Who does each kind of job. After the first choice come its stand-ins: each works only while all before it are held
 * by a usage limit. A choice that is named for several kinds is one object.
 */
export type Lineup = Record<ModelKind, Choice[]>;

export function lineupOf(backend: NamedBackend): Lineup {
  const choices = [{ backend }];
  return { conversation: choices, build: choices, review: choices };
}

export function choicesIn(lineup: Lineup, kinds: readonly ModelKind[] = MODEL_KINDS): Choice[] {
  return distinct(kinds.flatMap((kind) => lineup[kind]));
}

export function backendsIn(lineup: Lineup): NamedBackend[] {
  return [...new Map(choicesIn(lineup).map(({ backend }) => [backend.name, backend])).values()];
}

export function titleOf({ backend, model }: Choice): string {
  return model ? `${backend.title} with ${model}` : backend.title;
}
