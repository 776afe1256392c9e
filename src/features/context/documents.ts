import { uuidsOf } from "../../contract/collections.ts";
import type { Omission } from "../../contract/replies.ts";
import { clip } from "../../contract/text.ts";
import type { Part } from "./budget.ts";
import type { Material } from "./material.ts";
import { rankSections, splitSections } from "./sections.ts";

type WholeDocument = Material["documents"][number];

export interface ContextDocument extends WholeDocument {
  /** Set when `content` holds only the sections that match the task. */
  partial?: true;
}

interface Excerpt {
  document: ContextDocument;
  position: number;
  text: string;
}

const GAP = "\n\n[...]\n\n";
/** Less than this holds nothing worth reading. */
const SHORTEST_EXCERPT = 120;
const DOCUMENTS_NAMED = 3;
/** A list of uuids this long takes no more room than naming three documents one by one. */
const SHORT_LIST_LENGTH = 230;

function lengthOf({ title, content }: ContextDocument): number {
  return title.length + content.length;
}

function matchingSections({ documents, title, description, criteria }: Material): Excerpt[] {
  const sections = documents.flatMap((document) =>
    splitSections(document.content).map((section, position) => ({ ...section, document, position })),
  );
  const about = [...criteria.map((criterion) => criterion.description), description ?? ""].join("\n");
  const ranked = rankSections(sections, title, about);
  // With no match at all, the opening of the first document says the most.
  return ranked.length > 0 ? ranked : sections.slice(0, 1);
}

/** The best section, cut if it must be, then each further one that fits, then each whole document that fits. */
function select(documents: ContextDocument[], [best, ...others]: Excerpt[], limit: number): ContextDocument[] {
  if (limit < SHORTEST_EXCERPT) return [];
  const chosen = best ? [{ ...best, text: clip(best.text, limit) }] : [];
  let room = limit - (best?.text.length ?? 0);
  for (const section of others) {
    if (section.text.length > room) continue;
    chosen.push(section);
    room -= section.text.length;
  }

  return documents.flatMap((document): ContextDocument[] => {
    const sections = chosen.filter((section) => section.document === document).sort((a, b) => a.position - b.position);
    const content = sections.map(({ text }) => text).join(GAP);
    const growth = lengthOf(document) - content.length;
    if (growth > room) return content ? [{ ...document, content, partial: true }] : [];
    room -= growth;
    return [document];
  });
}

export function omissionOf({ uuid, type }: ContextDocument): Omission {
  return { what: `${type} document`, call: `chorus_get_document documentUuid=${uuid}` };
}

/** Many documents are named by their uuids where there is room for that, which saves a call. */
function omissionsOf(missing: ContextDocument[], taskUuid: string, limit: number): Omission[] {
  if (missing.length > DOCUMENTS_NAMED) {
    const uuids = uuidsOf(missing).join(", ");
    const call =
      uuids.length <= Math.max(limit, SHORT_LIST_LENGTH)
        ? `chorus_get_document with each documentUuid: ${uuids}`
        : `chorus_get_task_context taskUuid=${taskUuid} part=documents`;
    return [{ what: `${missing.length} documents`, call }];
  }
  return missing.map(omissionOf);
}

/** The proposal's documents, whole if they fit, else the sections that best match the task. */
export function documentsPart(material: Material): Part<{ documents: ContextDocument[] }> {
  const { documents, uuid } = material;
  const length = documents.reduce((sum, document) => sum + lengthOf(document), 0);
  let ranked: Excerpt[] | undefined;

  return (limit) => {
    if (length <= limit) return { fields: { documents }, omitted: [] };
    ranked ??= matchingSections(material);
    const shown = select(documents, ranked, limit);
    const missing = documents.filter((document) => !shown.includes(document));
    return { fields: { documents: shown }, omitted: omissionsOf(missing, uuid, limit) };
  };
}
