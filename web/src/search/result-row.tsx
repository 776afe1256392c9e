import { Boxes, ClipboardList, FileText, Lightbulb } from "lucide-react";
import type { ReactNode } from "react";
import type { DocumentType, ProposalStatus, TaskStatus } from "../../../src/contract/vocabulary.ts";
import { DocumentTypeBadge, ProposalStatusBadge, TaskStatusIcon } from "../shared/badges.tsx";
import { ProjectMark } from "../shared/project-mark.tsx";
import { KeyedTitle } from "../shared/record-key.tsx";
import { splitAtHits } from "./hits.ts";
import type { Found } from "./use-results.ts";
import { useWords } from "./words.ts";

const ICONS = { idea: Lightbulb, proposal: ClipboardList, document: FileText, project_group: Boxes };

function Marked({ text, query }: { text: string; query: string }): ReactNode {
  return splitAtHits(text, query).map((piece) =>
    piece.isHit ? (
      <mark key={piece.at} className="rounded-xs bg-amber-soft text-amber">
        {piece.text}
      </mark>
    ) : (
      piece.text
    ),
  );
}

function Sign({ entityType, status, title }: Found): ReactNode {
  if (entityType === "task") return <TaskStatusIcon status={status as TaskStatus} />;
  if (entityType === "project") return <ProjectMark name={title} className="size-4 text-[10px]" />;
  const Icon = ICONS[entityType];
  return <Icon className="text-muted" />;
}

interface ResultRowProps {
  found: Found;
  query: string;
  showsProject: boolean;
}

export function ResultRow({ found, query, showsProject }: ResultRowProps): ReactNode {
  const t = useWords();
  const { entityType, title, snippet, snippetFrom, status, projectName } = found;
  const kind =
    entityType === "project" || entityType === "project_group"
      ? t(`kind.${entityType}`)
      : t(`shared:entity.${entityType}`);
  return (
    <>
      <span className="mt-0.5 flex self-start">
        <Sign {...found} />
      </span>
      <span className="min-w-0 flex-1">
        <span className="flex items-center gap-x-2 max-sm:flex-wrap">
          <span className="truncate font-medium">
            <KeyedTitle recordKey={found.key} title={<Marked text={title} query={query} />} />
          </span>
          {entityType === "proposal" && <ProposalStatusBadge status={status as ProposalStatus} />}
          {entityType === "document" && <DocumentTypeBadge type={status as DocumentType} />}
          <span className="shrink-0 truncate text-muted text-xs max-sm:w-full sm:ml-auto sm:max-w-48">
            {showsProject && projectName ? `${kind} · ${projectName}` : kind}
          </span>
        </span>
        {snippet && (
          <span className="line-clamp-2 text-muted text-xs">
            {snippetFrom && <span className="font-medium">{t(`snippetFrom.${snippetFrom}`)}</span>}
            <Marked text={snippet} query={query} />
          </span>
        )}
      </span>
    </>
  );
}
