import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import type { ReportTopic, Top } from "../../../src/contract/morning.ts";
import { entityPath } from "../shared/links.tsx";
import { KeyedTitle } from "../shared/record-key.tsx";
import { cn } from "../ui/style.ts";
import { useWords } from "./words.ts";

const FIRST_ROWS = 5;

interface TopListProps<Row> {
  top: Top<Row>;
  className?: string;
  /** An `<li>` with its key. */
  children(row: Row): ReactNode;
}

/** Shows the first rows, the others on request, and then how many the server has left out. */
export function TopList<Row>({ top: { rows, total }, className, children }: TopListProps<Row>): ReactNode {
  const t = useWords();
  const [isOpen, setOpen] = useState(false);
  // The button would take the room of a last row.
  const shown = isOpen || rows.length <= FIRST_ROWS + 1 ? rows : rows.slice(0, FIRST_ROWS);
  return (
    <ul className={className}>
      {shown.map((row) => children(row))}
      {shown.length < total && (
        <li className="px-3 py-2 text-muted text-xs">
          {shown.length < rows.length ? (
            <button type="button" onClick={() => setOpen(true)} className="font-medium text-accent">
              {t("showAll", { count: rows.length - shown.length })}
            </button>
          ) : (
            t("more", { count: total - shown.length })
          )}
        </li>
      )}
    </ul>
  );
}

export function keyOfTopic({ ideaUuid, projectUuid }: ReportTopic): string {
  return ideaUuid ?? projectUuid;
}

export function pathOfTopic({ ideaUuid, projectUuid }: Pick<ReportTopic, "ideaUuid" | "projectUuid">): string {
  return ideaUuid ? entityPath("idea", ideaUuid, projectUuid) : `/projects/${projectUuid}/tasks`;
}

export function TopicLink({ topic, className }: { topic: ReportTopic; className?: string }): ReactNode {
  const t = useWords();
  const { ideaUuid, ideaKey, title, projectName } = topic;
  return (
    <Link to={pathOfTopic(topic)} title={projectName} className={cn("truncate hover:underline", className)}>
      {ideaUuid ? <KeyedTitle recordKey={ideaKey} title={title} /> : t("noIdea", { title })}
    </Link>
  );
}
