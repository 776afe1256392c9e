import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useRead } from "../api/hooks.ts";
import { Elaboration } from "../ideas/elaboration.tsx";
import { Comments } from "../shared/comments.tsx";
import { FoldedMarkdown } from "../shared/markdown.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { PageBody, Section } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";

interface QuestionsProps {
  ideaUuid: string;
  onAnswered(): void;
  onResolved(): void;
}

export function Questions({ ideaUuid, ...handlers }: QuestionsProps): ReactNode {
  const { t } = useTranslation("shared");
  return (
    <PageBody width="narrow">
      <Loaded query={useRead("getIdea", { ideaUuid })}>
        {(idea) => (
          <div className="flex flex-col gap-4">
            {idea.assignee && <ActorName actor={idea.assignee} />}
            {idea.content && (
              <FoldedMarkdown height={110} className="text-base">
                {idea.content}
              </FoldedMarkdown>
            )}
            <Elaboration idea={idea} {...handlers} />
            <Section title={t("comments.title")} className="mt-2">
              <Comments targetType="idea" targetUuid={ideaUuid} />
            </Section>
          </div>
        )}
      </Loaded>
    </PageBody>
  );
}
