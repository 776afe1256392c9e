import { useParams } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense } from "react";
import { useRead } from "../api/hooks.ts";
import { FoldedMarkdown } from "../shared/markdown.tsx";
import { useProjectUuid } from "../shell/project.ts";
import { ShippingSection } from "../shipping/section.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { useAddress } from "./address.ts";
import { NewIdeaButton } from "./new-idea.tsx";
import { Stats } from "./stats.tsx";
import { Tracker } from "./tracker.tsx";
import { useWords } from "./words.ts";

const IdeaPanel = lazy(async () => ({ default: (await import("./idea-panel.tsx")).IdeaPanel }));

export function DashboardScreen(): ReactNode {
  const t = useWords();
  const projectUuid = useProjectUuid();
  const { ideaUuid } = useParams({ strict: false });
  const { view, show } = useAddress();
  return (
    <Loaded query={useRead("getProject", { projectUuid })}>
      {({ name, description }) => (
        <>
          <PageHeader title={name}>
            <NewIdeaButton />
          </PageHeader>
          <PageBody className="md:pt-4">
            {description && (
              <div className="mb-2 max-w-3xl">
                <FoldedMarkdown height={84} className="text-muted">
                  {description}
                </FoldedMarkdown>
              </div>
            )}
            <Tabs
              label={t("tabs.label")}
              value={view ?? "ideas"}
              onChange={(next) => show({ view: next === "stats" ? next : undefined })}
              options={[
                { value: "ideas", label: t("tabs.ideas") },
                { value: "stats", label: t("tabs.stats") },
              ]}
            >
              {view === "stats" ? (
                <Stats />
              ) : (
                <>
                  <ShippingSection
                    subject={{ entityType: "project", entityUuid: projectUuid, projectUuid, title: name }}
                    className="mb-5"
                  />
                  <Tracker />
                </>
              )}
            </Tabs>
          </PageBody>
          <Suspense>{ideaUuid && <IdeaPanel key={ideaUuid} ideaUuid={ideaUuid} />}</Suspense>
        </>
      )}
    </Loaded>
  );
}
