import { Play, RotateCcw } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { useRead, useWrite } from "../api/hooks.ts";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { Notice } from "../ui/notice.tsx";
import { PageBody, Section } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { CommandOutput } from "./command-output.tsx";
import { useWords } from "./words.ts";

const CHOICES = [
  { name: "goOn", goOn: true, icon: Play, keys: "g", variant: "secondary" },
  { name: "retry", goOn: false, icon: RotateCcw, keys: "r", variant: "primary" },
] as const;

/** The fault that holds a project's repository, and the two ways past it. */
export default function HoldDecision({
  projectUuid,
  onDecided,
}: {
  projectUuid: string;
  onDecided(): void;
}): ReactNode {
  const t = useWords();
  const project = useRead("getProject", { projectUuid }).data;
  const resume = useWrite("resumeRepository", { onDone: () => onDecided() });
  return (
    <Loaded query={useRead("listRepositories", {})}>
      {({ repositories }) => {
        const repository = repositories.find(({ uuid }) => uuid === project?.repositoryUuid);
        if (!repository?.hold) return null;
        const { uuid: repositoryUuid, name, hold } = repository;
        return (
          <>
            <PageBody width="narrow" className="flex flex-col gap-4">
              <Notice tone="red">
                <p className="font-medium">{t("hold.title", { name })}</p>
                <p>{t("hold.why")}</p>
              </Notice>
              <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1">
                {CHOICES.toReversed().map((choice) => (
                  <Fragment key={choice.name}>
                    <dt className="font-medium">{t(`hold.${choice.name}`)}</dt>
                    <dd className="text-muted">{t(`hold.${choice.name}Hint`)}</dd>
                  </Fragment>
                ))}
              </dl>
              <Section title={t("hold.output")}>
                <CommandOutput label={t("hold.output")} text={hold.message} />
              </Section>
            </PageBody>
            <div className="flex shrink-0 flex-wrap justify-end gap-2 border-t px-4 py-3 md:px-6">
              {CHOICES.map(({ name: choice, goOn, ...look }) => (
                <KeyedButton
                  key={choice}
                  {...look}
                  pending={resume.isPending}
                  onPress={() => resume.mutate({ repositoryUuid, goOn })}
                >
                  {t(`hold.${choice}`)}
                </KeyedButton>
              ))}
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
