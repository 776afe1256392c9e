import { clipTitle } from "../../core/text.ts";
import type { DocumentType } from "../../db/vocabulary.ts";
import { type Budget, jsonBytes } from "./budget.ts";
import type { Material } from "./material.ts";
import { rankSections, splitSections } from "./sections.ts";

export interface ContextDocument {
  uuid: string;
  title: string;
  type: DocumentType;
  content: string;
  /** Set when `content` holds only the sections that match the task. */
  partial?: true;
}

const GAP = "\n\n[...]\n\n";
/** Less room than this holds nothing worth reading. */
const SMALLEST_EXCERPT = 120;

/**
 * Fills `shown` with the documents, whole if they fit, else with the sections that best match the task,
 * leaving `reserve` bytes free. Returns the uuids of those that went in whole.
 */
export function fillDocuments(budget: Budget, shown: ContextDocument[], material: Material, reserve: number): string[] {
  const documents = material.documents.map((document) => ({ ...document, title: clipTitle(document.title) }));
  const room = (): number => budget.room - reserve;

  if (jsonBytes(documents) > room()) addBestSections(budget, shown, { ...material, documents }, room);
  for (const document of documents) {
    const at = shown.findIndex(({ uuid }) => uuid === document.uuid);
    const growth = jsonBytes(document) - (at < 0 ? -1 : jsonBytes(shown[at]));
    if (growth <= room()) shown[at < 0 ? shown.length : at] = document;
  }
  return shown.flatMap(({ uuid, partial }) => (partial ? [] : uuid));
}

function addBestSections(budget: Budget, shown: ContextDocument[], material: Material, room: () => number): void {
  const sections = material.documents.flatMap((document) =>
    splitSections(document.content).map((section) => ({ ...section, document })),
  );
  const about = [...material.criteria.map((criterion) => criterion.description), material.description ?? ""].join("\n");
  const ranked = rankSections(sections, material.title, about);
  const chosen = new Set<(typeof sections)[number]>();

  // With no match at all, the opening of the first document says the most.
  for (const section of ranked.length > 0 ? ranked : sections.slice(0, 1)) {
    const existing = shown.find(({ uuid }) => uuid === section.document.uuid);
    const entry: ContextDocument = existing ?? { ...section.document, content: "", partial: true };
    const free = room() - (existing ? jsonBytes(GAP) : jsonBytes(entry) + 1);
    if (free < SMALLEST_EXCERPT) break;
    const fits = jsonBytes(section.text) <= free;
    if (!fits && chosen.size > 0) continue;

    if (!existing) shown.push(entry);
    chosen.add(section);
    const inOrder = sections.filter((candidate) => chosen.has(candidate) && candidate.document === section.document);
    budget.put(entry, "content", inOrder.map(({ text }) => text).join(GAP), fits ? Infinity : free);
    if (!fits) break;
  }
}
