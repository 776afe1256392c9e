import { Link2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRead, useWrite } from "../api/hooks.ts";
import { Radio } from "../ui/fields.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { PageBody } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { useWords } from "./words.ts";

/** The Inbox's question which repository builds a project. */
export default function LinkDecision({
  projectUuid,
  onDecided,
}: {
  projectUuid: string;
  onDecided(): void;
}): ReactNode {
  const t = useWords();
  const query = useRead("listRepositories", {});
  const link = useWrite("linkRepository", { onDone: () => onDecided() });
  const [picked, pick] = useState<string>();
  const known = query.data?.repositories ?? [];
  const chosen = known.find(({ uuid }) => uuid === picked || known.length === 1);

  return (
    <Loaded query={query}>
      {({ repositories }) => (
        <>
          <PageBody width="narrow" className="flex flex-col gap-3">
            <fieldset className="flex min-w-0 flex-col gap-2">
              <legend className="font-semibold text-base">{t("link.question")}</legend>
              <p className="mb-1 text-muted">{t("link.why")}</p>
              {repositories.map(({ uuid, name, location, defaultBase }) => (
                <Radio
                  key={uuid}
                  name="repository"
                  label={<span className="font-medium">{name}</span>}
                  hint={`${location} · ${t("link.base", { base: defaultBase })}`}
                  checked={uuid === chosen?.uuid}
                  onChange={() => pick(uuid)}
                  className="card px-3 py-2 has-checked:border-accent"
                />
              ))}
            </fieldset>
            <p className="text-muted text-xs">{t("link.other")}</p>
          </PageBody>
          <div className="flex shrink-0 justify-end border-t px-4 py-3 md:px-6">
            <KeyedButton
              variant="primary"
              icon={Link2}
              keys="l"
              pending={link.isPending}
              disabledReason={!chosen && t("link.choose")}
              onPress={() => chosen && link.mutate({ projectUuid, repositoryUuid: chosen.uuid })}
              className="max-w-full"
            >
              <span className="truncate">
                {chosen ? t("link.actionNamed", { name: chosen.name }) : t("link.action")}
              </span>
            </KeyedButton>
          </div>
        </>
      )}
    </Loaded>
  );
}
