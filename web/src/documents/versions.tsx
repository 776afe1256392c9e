import { Link, useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useAll, useRead } from "../api/hooks.ts";
import { Markdown } from "../shared/markdown.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { buttonClass } from "../ui/button.tsx";
import { Field, Select } from "../ui/fields.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Loaded } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import { Time } from "../ui/time.tsx";
import { Comparison } from "./comparison.tsx";
import type { Document } from "./document.ts";
import { useWords } from "./words.ts";

interface VersionsProps {
  document: Document;
  /** By default the version before `to`. */
  from: number | undefined;
  to: number;
  parent: ReactNode;
}

export function Versions({ document, to, from = Math.max(to - 1, 1), parent }: VersionsProps): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const documentUuid = document.uuid;
  const versions = useAll("listDocumentVersions", { documentUuid });
  const before = useRead("getDocument", { documentUuid, version: from }, { keepPrevious: true });
  const after = useRead("getDocument", { documentUuid, version: to }, { keepPrevious: true });
  const [view, setView] = useState<"changes" | "text">("changes");
  const range = { from, to };

  function shown(newer: Document): ReactNode {
    if (view === "text" || from === to) return <Markdown className="text-base/relaxed">{newer.content}</Markdown>;
    return <Loaded query={before}>{(older) => <Comparison before={older} after={newer} />}</Loaded>;
  }

  return (
    <>
      <PageHeader title={document.title} parent={parent}>
        <Link to="." search={{}} className={buttonClass()}>
          {t("versions.back")}
        </Link>
      </PageHeader>
      <PageBody className="grid grid-cols-1 items-start gap-6 lg:grid-cols-[15rem_minmax(0,1fr)]">
        <nav aria-label={t("versions.title")} className="flex flex-col gap-0.5 max-lg:order-last">
          <Loaded query={versions}>
            {(rows) =>
              rows.map(({ version, createdBy, createdAt }) => (
                <Link
                  key={version}
                  to="."
                  search={{ to: version }}
                  replace
                  className={cn(
                    "grid grid-cols-[minmax(0,1fr)_auto] items-center gap-1 rounded-md px-2.5 py-2 hover:bg-subtle",
                    version === to && "bg-subtle",
                  )}
                >
                  <span className="font-medium">{t("version", { version })}</span>
                  <Time value={createdAt} className="text-muted text-xs" />
                  <ActorName actor={createdBy} className="col-span-2 text-muted text-xs" />
                </Link>
              ))
            }
          </Loaded>
        </nav>
        <div className="flex flex-col gap-4">
          <div className="flex flex-wrap items-end gap-3">
            {(["from", "to"] as const).map((end) => (
              <Field key={end} label={t(`versions.${end}`)}>
                <Select
                  value={range[end]}
                  onChange={(event) =>
                    navigate({ to: ".", search: { ...range, [end]: Number(event.target.value) }, replace: true })
                  }
                >
                  {versions.data?.map(({ version }) => (
                    <option key={version} value={version}>
                      {t("version", { version })}
                    </option>
                  ))}
                </Select>
              </Field>
            ))}
            {from !== to && (
              <Segmented
                label={t("versions.view")}
                value={view}
                onChange={setView}
                options={(["changes", "text"] as const).map((value) => ({ value, label: t(`versions.${value}`) }))}
                className="sm:ml-auto"
              />
            )}
          </div>
          <Loaded query={after}>{shown}</Loaded>
        </div>
      </PageBody>
    </>
  );
}
