import { ToolFailure } from "../client/errors.ts";
import type { SpecFile, SpecFolder } from "./folder.ts";
import { type Entry, hashOf, type Ledger } from "./ledger.ts";
import type { Mirror, Mirrors, Proposal } from "./mirrors.ts";

/** `conflict` says which edit in Chorus the step would undo. */
export type Step = { id: string; conflict?: string } & (
  | { action: "created"; file: SpecFile }
  | { action: "updated" | "unchanged"; file: SpecFile; mirror: Mirror; title?: string }
  | { action: "removed" | "kept"; mirror: Mirror }
);

interface Sides {
  folder: SpecFolder;
  ledger: Ledger;
  proposal: Proposal;
  mirrors: Mirrors;
}

function onlyOne(matches: Mirror[], id: string): Mirror | undefined {
  if (matches.length < 2) return matches[0];
  const names = matches.map(({ title, uuid }) => `"${title}" (${uuid})`).join(", ");
  throw new ToolFailure(`Nothing was sent. ${id} could be any of ${names}. Remove the others in Chorus.`);
}

/** By uuid; or, since approval gives new uuids, as the document that its draft became. */
function recordedMirror(
  { proposal, mirrors }: Sides,
  id: string,
  entry?: Entry,
  documentUuid?: string,
): Mirror | undefined {
  const withUuid = (wanted?: string): Mirror | undefined => mirrors.all.find(({ uuid }) => uuid === wanted);
  const draft = proposal.documentDrafts?.find(({ uuid }) => uuid === entry?.draft?.uuid);
  return (
    withUuid(documentUuid) ??
    withUuid(entry?.[mirrors.kind]?.uuid) ??
    onlyOne(
      mirrors.all.filter(({ type, firstTitle }) => type === draft?.type && firstTitle === draft.title),
      id,
    )
  );
}

/** For a file that was never pushed from here: its namesake, its copy, or the proposal's one PRD or design. */
function likelyMirror(file: SpecFile, unclaimed: Mirror[]): Mirror | undefined {
  const ofType = unclaimed.filter(({ type }) => type === file.type);
  const namesakes = ofType.filter(({ title, firstTitle }) => [title, firstTitle].includes(file.title));
  const isTheOne = ofType.length === 1 && ["prd", "tech_design"].includes(file.type);
  return (
    onlyOne(namesakes, file.id) ?? ofType.find(({ content }) => isTheOne || hashOf(content) === hashOf(file.content))
  );
}

function editIn({ mirrors }: Sides, mirror: Mirror, entry?: Entry): string | undefined {
  const pushed = entry?.document?.uuid === mirror.uuid ? entry.document : entry?.draft;
  if (pushed?.hash === hashOf(mirror.content)) return undefined;
  const what = pushed ? "was edited in Chorus" : "holds another text, which this folder has no record of sending";
  return `its ${mirrors.kind} "${mirror.title}" ${what}. Read it with: ${mirrors.readWith(mirror)}`;
}

function stepFor(sides: Sides, file: SpecFile, mirror: Mirror | undefined): Step {
  const { id } = file;
  const { kind } = sides.mirrors;
  const entry = sides.ledger[id];
  if (!mirror) {
    const wasThere = entry?.[kind] ?? entry?.draft;
    return { id, action: "created", file, conflict: wasThere && `its ${kind} was deleted in Chorus.` };
  }
  // A title that was changed in Chorus stays until the file's own changes.
  const title = entry && entry.title !== file.title && mirror.title !== file.title ? file.title : undefined;
  if (hashOf(mirror.content) === hashOf(file.content))
    return { id, action: title ? "updated" : "unchanged", file, mirror, title };
  return { id, action: "updated", file, mirror, title, conflict: editIn(sides, mirror, entry) };
}

/** Compares each file, its mirror, and what was last pushed. It changes nothing. */
export function plan(sides: Sides): Step[] {
  const { folder, ledger, mirrors } = sides;
  const files = new Map(folder.files.map((file) => [file.id, file]));
  const paired = new Map<string, Mirror | undefined>();
  const unclaimed = (): Mirror[] => mirrors.all.filter((mirror) => ![...paired.values()].includes(mirror));

  for (const id of new Set([...files.keys(), ...Object.keys(ledger)])) {
    const file = files.get(id);
    const mirror = recordedMirror(sides, id, ledger[id], file?.documentUuid);
    if (mirror && file && mirror.type !== file.type && mirror.uuid === file.documentUuid) {
      throw new ToolFailure(
        `Nothing was sent. The documentUuid in ${id} names "${mirror.title}", of type ${mirror.type}. If it was copied from another file, remove it.`,
      );
    }
    paired.set(id, mirror);
  }
  for (const file of folder.files) if (!paired.get(file.id)) paired.set(file.id, likelyMirror(file, unclaimed()));

  return [...paired].flatMap(([id, mirror]): Step[] => {
    const file = files.get(id);
    if (file) return [stepFor(sides, file, mirror)];
    if (!mirror) return [];
    return [
      mirrors.remove
        ? { id, action: "removed", mirror, conflict: editIn(sides, mirror, ledger[id]) }
        : { id, action: "kept", mirror },
    ];
  });
}
