import { Link } from "@tanstack/react-router";
import { ClipboardList } from "lucide-react";
import type { ReactNode } from "react";
import { useAll } from "../api/hooks.ts";
import { Decision } from "../proposals/decisions.tsx";
import { allows, type Proposal, useProposal } from "../proposals/proposal.ts";
import { ProposalContent, Review } from "../proposals/proposal-content.tsx";
import { ProposalStatusBadge } from "../shared/badges.tsx";
import { EntityLink } from "../shared/links.tsx";
import { Markdown } from "../shared/markdown.tsx";
import { buttonClass } from "../ui/button.tsx";
import { Section } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { DocumentList } from "./document-list.tsx";
import type { Idea } from "./idea.ts";
import { useWords } from "./words.ts";

export function ProposalTab({ idea, hasKeys }: { idea: Idea; hasKeys: boolean }): ReactNode {
  const t = useWords();
  const firstPending = idea.proposals.find(({ status }) => status === "pending");
  if (idea.proposals.length === 0) {
    return (
      <Empty icon={ClipboardList} title={t("proposals.empty")} hint={t("proposals.emptyHint")}>
        {!idea.isContainer && (
          <Link
            to="/projects/$projectUuid/proposals/new"
            params={{ projectUuid: idea.project.uuid }}
            search={{ idea: idea.uuid }}
            className={buttonClass()}
          >
            {t("proposals.write")}
          </Link>
        )}
      </Empty>
    );
  }
  return (
    <div className="divide-y">
      {idea.proposals.map((proposal) => (
        <OneProposal key={proposal.uuid} uuid={proposal.uuid} hasKeys={hasKeys && proposal === firstPending} />
      ))}
    </div>
  );
}

function OneProposal({ uuid, hasKeys }: { uuid: string; hasKeys: boolean }): ReactNode {
  return (
    <Loaded query={useProposal(uuid)}>
      {(proposal) => (
        <div className="flex flex-col gap-3 py-5 first:pt-0 last:pb-0">
          <div className="flex flex-wrap items-center gap-2">
            <div className="flex min-w-0 flex-1 basis-full sm:basis-56 items-start gap-2">
              <EntityLink
                type="proposal"
                uuid={uuid}
                projectUuid={proposal.project.uuid}
                className="min-w-0 font-semibold hover:underline"
              >
                {proposal.title}
              </EntityLink>
              {!allows(proposal, "approve") && <ProposalStatusBadge status={proposal.status} />}
            </div>
            <Decision proposal={proposal} hasKeys={hasKeys} />
          </div>
          {proposal.status === "draft" || proposal.status === "pending" ? (
            <ProposalContent proposal={proposal} />
          ) : (
            <Outcome proposal={proposal} />
          )}
        </div>
      )}
    </Loaded>
  );
}

/** A decided proposal shows the documents that came of it, in place of its drafts. */
function Outcome({ proposal }: { proposal: Proposal }): ReactNode {
  const t = useWords();
  const documents = useAll("listDocuments", { projectUuid: proposal.project.uuid, proposalUuid: proposal.uuid });
  return (
    <>
      {proposal.description && <Markdown>{proposal.description}</Markdown>}
      <Review proposal={proposal} />
      <Loaded query={documents}>
        {(rows) =>
          rows.length > 0 && (
            <Section title={t("proposals.documents")}>
              <DocumentList documents={rows} />
            </Section>
          )
        }
      </Loaded>
    </>
  );
}
