import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { MessageSquare, Pencil, Send, SquareKanban, Trash2, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { useWrite, write } from "../api/hooks.ts";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { ProposalStatusBadge } from "../shared/badges.tsx";
import { Comments } from "../shared/comments.tsx";
import { References } from "../shared/references.tsx";
import { Button, buttonClass } from "../ui/button.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { confirm, openDialog } from "../ui/prompts.tsx";
import { SidePanel } from "../ui/side-panel.tsx";
import { Loaded } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import { toast } from "../ui/toast.tsx";
import { Checklist, findingText, useIssues } from "./checks.tsx";
import { CloseItem, Decision, RevokeDialog } from "./decisions.tsx";
import { allows, type Proposal, useProposal } from "./proposal.ts";
import { ProposalContent } from "./proposal-content.tsx";
import { ProposalDialog } from "./proposal-dialog.tsx";
import { ProposalsLink } from "./proposals-link.tsx";
import { useWords } from "./words.ts";

const ROUTE = "/app/projects/$projectUuid/proposals/$proposalUuid";

export function ProposalScreen(): ReactNode {
  const { proposalUuid } = useParams({ from: ROUTE });
  return (
    <Loaded query={useProposal(proposalUuid)}>{(proposal) => <Page key={proposalUuid} proposal={proposal} />}</Loaded>
  );
}

function Page({ proposal }: { proposal: Proposal }): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const { discussion } = useSearch({ from: ROUTE });
  const target = { targetType: "proposal", targetUuid: proposal.uuid } as const;
  const toggleDiscussion = (): Promise<void> => navigate({ to: ".", search: { discussion: !discussion || undefined } });

  return (
    <div className={cn("@container relative flex min-h-0 flex-1 flex-col", discussion && "xl:mr-150")}>
      <PageHeader
        title={proposal.title}
        parent={<ProposalsLink />}
        detail={<ProposalStatusBadge status={proposal.status} />}
      >
        <Button icon={MessageSquare} variant="ghost" aria-expanded={Boolean(discussion)} onClick={toggleDiscussion}>
          {t("discussion")}
          {proposal.commentCount > 0 && <span className="tabular-nums">{proposal.commentCount}</span>}
        </Button>
        {allows(proposal, "submit") && <SubmitButton proposal={proposal} />}
        <Decision proposal={proposal} />
        {proposal.status === "approved" && (
          <Link
            to="/projects/$projectUuid/tasks"
            params={{ projectUuid: proposal.project.uuid }}
            search={{ proposal: proposal.uuid }}
            className={buttonClass()}
          >
            <SquareKanban />
            {t("viewTasks")}
          </Link>
        )}
        <MoreActions proposal={proposal} />
      </PageHeader>
      <PageBody className="grid @4xl:grid-cols-[minmax(0,1fr)_17rem] grid-cols-1 items-start gap-8">
        <ProposalContent proposal={proposal} />
        <div className="@4xl:sticky top-6 flex flex-col gap-6">
          {allows(proposal, "submit") && <Checklist proposal={proposal} />}
          <References {...target} references={proposal.references} />
        </div>
      </PageBody>
      <PresenceOutline uuid={proposal.uuid} inset />
      {discussion && (
        <SidePanel title={t("discussion")} onClose={toggleDiscussion}>
          <Comments {...target} />
        </SidePanel>
      )}
    </div>
  );
}

function SubmitButton({ proposal }: { proposal: Proposal }): ReactNode {
  const t = useWords();
  const errors = useIssues(proposal).data?.issues.filter(({ level }) => level === "error") ?? [];
  const submit = useWrite("submitProposal", { onDone: () => toast.success(t("submit.done")) });
  return (
    <Button
      variant="primary"
      icon={Send}
      pending={submit.isPending}
      disabledReason={errors[0] && `${t("checks.blocked", { count: errors.length })} ${findingText(errors[0])}`}
      onClick={() => submit.mutate({ proposalUuid: proposal.uuid })}
    >
      {t("submit.action")}
    </Button>
  );
}

function MoreActions({ proposal }: { proposal: Proposal }): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const { uuid: proposalUuid, title, project } = proposal;

  function askToDelete(): void {
    confirm({
      title: t("delete.title"),
      description: t("delete.text", { title }),
      action: t("ui:delete"),
      danger: true,
      onSubmit: () =>
        write("deleteProposal", { proposalUuid }, () =>
          navigate({ to: "/projects/$projectUuid/proposals", params: { projectUuid: project.uuid } }),
        ),
    });
  }

  return (
    <Menu>
      {allows(proposal, "edit") && (
        <MenuItem icon={Pencil} onSelect={() => openDialog(<ProposalDialog opened={proposal} />)}>
          {t("edit")}
        </MenuItem>
      )}
      <CloseItem proposal={proposal} />
      {allows(proposal, "revoke") && (
        <MenuItem icon={Undo2} onSelect={() => openDialog(<RevokeDialog proposalUuid={proposalUuid} />)}>
          {t("revoke.action")}
        </MenuItem>
      )}
      <MenuItem icon={Trash2} danger onSelect={askToDelete}>
        {t("ui:delete")}
      </MenuItem>
    </Menu>
  );
}
