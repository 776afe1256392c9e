import { Link } from "@tanstack/react-router";
import { ClipboardList, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { ProposalStatus } from "../../../src/contract/vocabulary.ts";
import { usePages, useRead } from "../api/hooks.ts";
import type { Row } from "../api/types.ts";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { ProposalStatusBadge } from "../shared/badges.tsx";
import { EntityLink } from "../shared/links.tsx";
import { useProjectUuid } from "../shell/project.ts";
import { ActorName } from "../ui/avatar.tsx";
import { buttonClass } from "../ui/button.tsx";
import { LoadMore } from "../ui/load-more.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { useWords } from "./words.ts";

export function ProposalsScreen(): ReactNode {
  const t = useWords();
  const projectUuid = useProjectUuid();
  const count = useRead("listProposals", { projectUuid, pageSize: 1 });
  return (
    <>
      <PageHeader title={t("title")}>
        <Link
          to="/projects/$projectUuid/proposals/new"
          params={{ projectUuid }}
          className={buttonClass({ variant: "primary" })}
        >
          <Plus />
          {t("new")}
        </Link>
      </PageHeader>
      <PageBody width="full">
        <Loaded query={count}>
          {({ total }) =>
            total === 0 ? (
              <Empty icon={ClipboardList} title={t("empty")} hint={t("emptyHint")} />
            ) : (
              <div className="grid gap-3 lg:grid-cols-3">
                <Column name="draft" status="draft" />
                <Column name="pending" status="pending" />
                <Column name="completed" status="approved" alsoStatus="closed" />
              </div>
            )
          }
        </Loaded>
      </PageBody>
    </>
  );
}

interface ColumnProps {
  name: "draft" | "pending" | "completed";
  status: ProposalStatus;
  alsoStatus?: ProposalStatus;
}

function Column({ name, status, alsoStatus }: ColumnProps): ReactNode {
  const t = useWords();
  const projectUuid = useProjectUuid();
  const main = usePages("listProposals", { projectUuid, status });
  const also = usePages("listProposals", alsoStatus ? { projectUuid, status: alsoStatus } : null);
  const total = (main.data?.total ?? 0) + (also.data?.total ?? 0);
  return (
    <section aria-label={t(`columns.${name}`)} className="min-w-0 rounded-xl bg-canvas p-2 lg:min-h-64">
      <h2 className="flex h-8 items-center gap-2 px-2 font-semibold">
        {t(`columns.${name}`)}
        <span className="font-normal text-muted tabular-nums">{total}</span>
      </h2>
      <Loaded query={main}>
        {({ rows }) => (
          <ul className="mt-1 flex flex-col gap-2">
            {[...rows, ...(also.data?.rows ?? [])]
              .toSorted((one, other) => other.createdAt.localeCompare(one.createdAt))
              .map((proposal) => (
                <Card key={proposal.uuid} proposal={proposal} showsStatus={Boolean(alsoStatus)} />
              ))}
            {total === 0 && <li className="px-2 pb-2 text-muted">{t(`columnEmpty.${name}`)}</li>}
          </ul>
        )}
      </Loaded>
      <LoadMore query={main.hasNextPage ? main : also} />
    </section>
  );
}

function Card({ proposal, showsStatus }: { proposal: Row<"listProposals">; showsStatus: boolean }): ReactNode {
  const t = useWords();
  const { uuid, projectUuid, commentCount } = proposal;
  const counts = [
    t("shared:count.documents", { count: proposal.documentDraftCount }),
    t("shared:count.tasks", { count: proposal.taskDraftCount }),
    commentCount > 0 && t("commentCount", { count: commentCount }),
  ];
  return (
    <li>
      <EntityLink
        type="proposal"
        uuid={uuid}
        projectUuid={projectUuid}
        className="card relative flex flex-col gap-1.5 p-3 hover:border-line-strong"
      >
        <span className="line-clamp-3 font-medium">{proposal.title}</span>
        <span className="text-muted text-xs">{counts.filter(Boolean).join(" · ")}</span>
        <span className="mt-1 flex items-center gap-2 text-muted text-xs">
          <ActorName actor={proposal.createdBy} className="flex-1" />
          {showsStatus && <ProposalStatusBadge status={proposal.status} />}
          <Time value={proposal.updatedAt} />
        </span>
        <PresenceOutline uuid={uuid} />
      </EntityLink>
    </li>
  );
}
