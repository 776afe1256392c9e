import type { KnownItem } from "../contract/backlog.ts";
import { uuidsOf } from "../contract/collections.ts";
import type { Planning } from "../contract/imported-planning.ts";
import { quoted } from "../contract/text.ts";
import type { Backlog } from "./backlog.ts";
import { type Remark, remark } from "./remarks.ts";

/** Chorus's own export names each record by its uuid, so telling what is new takes no guessing. */

export interface PlannedPlanning {
  /** The records that the project does not have yet, as the file has them. */
  fresh: Planning;
  /** For those that it has: from their uuids in the file to their uuids here. */
  existing: Map<string, string>;
  alreadyImported: number;
  remarks: Remark[];
}

export function recordsOf({ ideas, proposals, documents }: Planning): Planning[keyof Planning][number][] {
  return [...ideas, ...proposals, ...documents];
}

export function planPlanning({ planning, items }: Backlog, earlier: readonly KnownItem[]): PlannedPlanning {
  const all = planning ?? { ideas: [], proposals: [], documents: [] };
  const known = new Map(earlier.map((item) => [item.id, item]));
  const isNew = ({ uuid }: { uuid: string }): boolean => !known.has(uuid);
  const fresh = {
    ideas: all.ideas.filter(isNew),
    proposals: all.proposals.filter(isNew),
    documents: all.documents.filter(isNew),
  };
  const repeats = recordsOf(all).flatMap(({ uuid }) => known.get(uuid) ?? []);

  const held = {
    idea: new Set(uuidsOf(all.ideas)),
    proposal: new Set(uuidsOf(all.proposals)),
    document: new Set(uuidsOf(all.documents)),
  };
  const looseEnd = (type: keyof typeof held, title: string, other?: string | null): Remark[] =>
    other && !held[type].has(other) && !known.has(other)
      ? [remark("record_outside", { item: quoted(title), other })]
      : [];

  const remarks = [
    repeats.flatMap(({ title, status }) => (status ? [] : remark("gone_since", { item: quoted(title) }))),
    fresh.proposals.flatMap(({ title, status }) =>
      status === "pending" ? remark("proposal_was_pending", { item: quoted(title) }) : [],
    ),
    fresh.ideas.flatMap(({ title, parentUuid }) => looseEnd("idea", title, parentUuid)),
    fresh.proposals.flatMap(({ title, inputType, inputUuids }) =>
      inputUuids.flatMap((uuid) => looseEnd(inputType, title, uuid)),
    ),
    fresh.documents.flatMap(({ title, proposalUuid }) => looseEnd("proposal", title, proposalUuid)),
    items.flatMap(({ title, exported }) => looseEnd("proposal", title, exported?.proposalUuid)),
  ];
  return {
    fresh,
    existing: new Map(earlier.flatMap(({ id, uuid, status }) => (status ? [[id, uuid]] : []))),
    alreadyImported: repeats.length,
    remarks: remarks.flat(),
  };
}
