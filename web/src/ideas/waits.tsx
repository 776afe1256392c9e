import { Link } from "@tanstack/react-router";
import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { groupOf, type IdeaGroup } from "../../../src/contract/idea-groups.ts";
import { inboxKey } from "../../../src/contract/inbox-key.ts";
import type { InboxKind } from "../../../src/contract/vocabulary.ts";
import { useRead } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { KeyedTitle } from "../shared/record-key.tsx";
import { Badge } from "../ui/badge.tsx";
import { Section } from "../ui/page.tsx";
import type { Idea } from "./idea.ts";
import { useWords } from "./words.ts";

type Wait = Result<"listIdeaWaits">["waits"][number];

interface Waits {
  of(idea: Pick<Idea, "uuid">): Wait[];
  kindsOf(idea: Pick<Idea, "uuid">): InboxKind[];
  groupOf(idea: Pick<Idea, "uuid" | "derivedStatus">): IdeaGroup;
}

const WAITS_NAMED = 5;

/** What the person's Inbox holds of a project's ideas. Until that has loaded, an idea is in the group of its stage. */
export function useWaits(projectUuid: string): Waits {
  const waits = useRead("listIdeaWaits", { projectUuid }).data?.waits;
  const of: Waits["of"] = ({ uuid }) => waits?.filter(({ ideaUuid }) => ideaUuid === uuid) ?? [];
  return {
    of,
    kindsOf: (idea) => of(idea).map(({ kind }) => kind),
    groupOf: (idea) => (waits ? groupOf(idea.derivedStatus, of(idea).length > 0) : idea.derivedStatus),
  };
}

export function WaitingSection({ waits }: { waits: Wait[] }): ReactNode {
  const t = useWords();
  const { t: ofInbox } = useTranslation("inbox");
  if (waits.length === 0) return null;
  const more = waits.length > WAITS_NAMED && (
    <Link to="/inbox" className="link">
      {t("overview.moreWaits", { total: waits.length - WAITS_NAMED })}
    </Link>
  );
  return (
    <Section title={t("status.human_conduct_required")} actions={more}>
      <ul className="card divide-y overflow-hidden">
        {waits.slice(0, WAITS_NAMED).map((wait) => (
          <li key={inboxKey(wait)}>
            <Link
              to="/inbox/$itemKey"
              params={{ itemKey: inboxKey(wait) }}
              className="flex items-center gap-2 px-3 py-2 -outline-offset-2 hover:bg-subtle"
            >
              <Badge tone="amber">{ofInbox(`kind.${wait.kind}`)}</Badge>
              <span className="min-w-0 flex-1 truncate">
                <KeyedTitle recordKey={wait.entityKey} title={wait.title} />
              </span>
              <span className="text-muted text-xs max-sm:sr-only">{t("overview.toInbox")}</span>
              <ArrowRight className="size-3.5 text-muted" />
            </Link>
          </li>
        ))}
      </ul>
    </Section>
  );
}
