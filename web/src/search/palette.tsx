import { useNavigate } from "@tanstack/react-router";
import { Globe, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { SEARCH_TYPES } from "../../../src/contract/vocabulary.ts";
import { showError, useAll } from "../api/hooks.ts";
import { useCloseDialog } from "../ui/dialog.tsx";
import { Kbd } from "../ui/keyboard.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { CommandMenu } from "./command-menu.tsx";
import {
  type Command,
  CREATABLE,
  type Creation,
  labelled,
  pathOf,
  projectLabel,
  useCreate,
  useDestinations,
  useThemeCommands,
} from "./commands.tsx";
import { ResultRow } from "./result-row.tsx";
import { type Tab, useResults } from "./use-results.ts";
import { type Scopes, useScope } from "./use-scope.ts";
import { useWords } from "./words.ts";

const TABS: Tab[] = ["all", ...SEARCH_TYPES];

interface PaletteProps {
  text: string;
  onText(text: string): void;
}

function holds(name: string, text: string): boolean {
  return name.toLowerCase().includes(text.trim().toLowerCase());
}

export function Palette({ text, onText }: PaletteProps): ReactNode {
  const navigate = useNavigate();
  const create = useCreate();
  const close = useCloseDialog();
  const [homeless, setHomeless] = useState<Creation>();

  function go(path: string): void {
    close();
    navigate({ href: path });
  }

  function start(creation: Creation, projectUuid: string | undefined): void {
    // The palette stays until the form is there, so that no key reaches the page in between.
    if (projectUuid) create(creation, projectUuid).then(close, showError);
    else setHomeless(creation);
  }

  if (homeless) return <ProjectChoice onChoose={(projectUuid) => start(homeless, projectUuid)} onGo={go} />;
  return <Finder text={text} onText={onText} onGo={go} onCreate={start} />;
}

interface FinderProps extends PaletteProps {
  onGo(path: string): void;
  onCreate(creation: Creation, projectUuid: string | undefined): void;
}

function Finder({ text, onText, onGo, onCreate }: FinderProps): ReactNode {
  const t = useWords();
  const scopes = useScope();
  const { current, choices, choose } = scopes;
  const projectUuid = choices.find(({ scope }) => scope === "project")?.scopeUuid;
  const [tab, setTab] = useState<Tab>("all");
  const [isComposing, setComposing] = useState(false);
  const title = text.trim();
  const { query, found, elsewhere, counts, error, isCurrent } = useResults(title, isComposing, tab, current);
  const pages = useDestinations(projectUuid);
  const projects = useAll("listProjects", {}).data ?? [];

  const jump = (path: string, content: ReactNode): Command => ({ id: path, content, run: () => onGo(path) });
  const isOffered = ({ name }: { name: string }): boolean => !title || (tab === "all" && holds(name, title));
  const themes = useThemeCommands(useCloseDialog()).filter(isOffered);
  const toPages = pages.filter(isOffered).map(({ path, name, icon }) => jump(path, labelled(icon, name)));
  if (elsewhere) toPages.unshift(jump(pathOf(elsewhere), <ResultRow found={elsewhere} query={query} showsProject />));
  const toProjects = (title ? [] : projects)
    .filter(({ uuid }) => uuid !== projectUuid)
    .map(({ uuid, name }) => jump(pathOf({ entityType: "project", uuid, projectUuid: null }), projectLabel(name)));
  const results = found.map((one) => ({
    ...jump(pathOf(one), <ResultRow found={one} query={query} showsProject={current.scope !== "project"} />),
    id: one.uuid,
  }));
  const actions: Command[] = CREATABLE.map((kind) => ({
    id: kind,
    content: labelled(Plus, title ? t(`createTitled.${kind}`, { title }) : t(`create.${kind}`)),
    run: () => onCreate({ kind, title }, projectUuid ?? (projects.length === 1 ? projects[0]?.uuid : undefined)),
  }));
  if (title && current.scope !== "global")
    actions.unshift({ id: "widen", content: labelled(Globe, t("widen")), run: () => choose("global") });

  const goTo = { heading: t("goTo"), commands: toPages };
  const theming = { heading: t("shared:theme.title"), commands: themes };
  const doing = { heading: t("actions"), commands: actions };

  function remark(): string | undefined {
    if (error) return error.message;
    if (!title) return tab === "all" ? undefined : t("typeToSearch");
    // It speaks of the results on screen, so it does not flicker while the next ones load.
    const total = counts[tab];
    if (total === 0 && toPages.length + themes.length === 0) return t("nothing", { text: query });
    return total && found.length > 0 && total > found.length ? t("firstOf", { shown: found.length, total }) : undefined;
  }

  return (
    <CommandMenu
      text={text}
      onText={onText}
      onComposing={setComposing}
      placeholder={current.name ? t("placeholder.named", { name: current.name }) : t("placeholder.global")}
      isBusy={!isCurrent}
      groups={[
        ...(title
          ? [goTo, { heading: t("results"), commands: results }, theming, doing]
          : [doing, goTo, { heading: t("tabs.project"), commands: toProjects }, theming]),
      ]}
      frame={(list) => (
        <>
          <Tabs
            label={t("kinds")}
            value={tab}
            onChange={setTab}
            options={TABS.map((value) => ({ value, label: t(`tabs.${value}`), count: counts[value] }))}
            className="[&>[role=tablist]]:px-4 [&>[role=tabpanel]]:pt-0 [&>[role=tabpanel]]:-outline-offset-2"
          >
            <p role="status" className="truncate px-4 pt-3 text-muted empty:p-0">
              {remark()}
            </p>
            {list}
          </Tabs>
          <Footer {...scopes} />
        </>
      )}
    />
  );
}

function Footer({ current, choices, choose }: Scopes): ReactNode {
  const t = useWords();
  return (
    <div className="flex min-h-11 shrink-0 items-center gap-4 border-t px-2 text-muted text-xs max-md:not-has-[button]:hidden">
      {choices.length > 1 && (
        <Segmented
          label={t("scope.label")}
          value={current.scope}
          onChange={choose}
          options={choices.map(({ scope }) => ({ value: scope, label: t(`scope.${scope}`) }))}
        />
      )}
      <span className="mr-2 ml-auto flex items-center gap-1.5 max-md:hidden">
        <Kbd keys="arrowup+arrowdown" /> {t("keys.move")}
        <Kbd keys="enter" className="ml-2" /> {t("keys.open")}
        <Kbd keys="escape" className="ml-2" /> {t("keys.close")}
      </span>
    </div>
  );
}

/** Outside a project, a new idea or task needs one. */
function ProjectChoice({ onChoose, onGo }: { onChoose(uuid: string): void; onGo(path: string): void }): ReactNode {
  const t = useWords();
  const [text, setText] = useState("");
  const { data: projects = [], isPending } = useAll("listProjects", {});
  const commands = projects
    .filter(({ name, prefix }) => holds(name, text) || holds(prefix, text))
    .map(({ uuid, name }) => ({ id: uuid, content: projectLabel(name), run: () => onChoose(uuid) }));
  const newProject = { id: "new", content: labelled(Plus, t("newProject")), run: () => onGo("/projects/new") };
  return (
    <CommandMenu
      text={text}
      onText={setText}
      placeholder={t("whichProject")}
      isBusy={isPending}
      groups={[{ heading: t("tabs.project"), commands: [...commands, newProject] }]}
      frame={(list) => <div className="border-t">{list}</div>}
    />
  );
}
