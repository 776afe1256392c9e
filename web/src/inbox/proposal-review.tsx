import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CloseItem, Decision } from "../proposals/decisions.tsx";
import { allows, useProposal } from "../proposals/proposal.ts";
import { ProposalContent } from "../proposals/proposal-content.tsx";
import { Comments } from "../shared/comments.tsx";
import { Menu } from "../ui/menu.tsx";
import { PageBody, Section } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";

export function ProposalReview({ proposalUuid, onDecided }: { proposalUuid: string; onDecided(): void }): ReactNode {
  const { t } = useTranslation("shared");
  return (
    <Loaded query={useProposal(proposalUuid)}>
      {(proposal) => (
        <>
          <PageBody className="max-w-5xl">
            <ProposalContent proposal={proposal} />
            <Section title={t("comments.title")} className="mt-6">
              <Comments targetType="proposal" targetUuid={proposalUuid} />
            </Section>
          </PageBody>
          {allows(proposal, "approve") && (
            <div className="flex shrink-0 items-center justify-end gap-2 border-t px-4 py-3 md:px-6">
              <Menu>
                <CloseItem proposal={proposal} onDecided={onDecided} />
              </Menu>
              <Decision proposal={proposal} onDecided={onDecided} />
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
