import type { ReactNode } from "react";
import type { DocumentType } from "../../../src/contract/vocabulary.ts";
import { DocumentTypeBadge } from "../shared/badges.tsx";
import { Time } from "../ui/time.tsx";
import { BesideRow } from "./beside-row.tsx";

interface ListedDocument {
  uuid: string;
  title: string;
  type: DocumentType;
  updatedAt: string;
}

export function DocumentList({ documents }: { documents: ListedDocument[] }): ReactNode {
  return (
    <ul className="card divide-y">
      {documents.map(({ uuid, title, type, updatedAt }) => (
        <BesideRow key={uuid} type="document" uuid={uuid}>
          <DocumentTypeBadge type={type} />
          <span className="min-w-0 flex-1">{title}</span>
          <Time value={updatedAt} className="text-muted text-xs" />
        </BesideRow>
      ))}
    </ul>
  );
}
