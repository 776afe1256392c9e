import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRead, useWrite, write } from "../api/hooks.ts";
import type { Input as InputOf } from "../api/types.ts";
import { useWords as useGraphWords } from "../graph/words.ts";
import { TaskStatusIcon } from "../shared/badges.tsx";
import { RecordKey } from "../shared/record-key.tsx";
import { IconButton } from "../ui/button.tsx";
import { Dialog, useCloseDialog } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import { Failure } from "../ui/notice.tsx";
import { Section } from "../ui/page.tsx";
import { confirm, openDialog } from "../ui/prompts.tsx";
import { Loaded } from "../ui/states.tsx";
import type { Task } from "./types.ts";

const MATCHES_SHOWN = 8;
const ROW = "flex min-w-0 flex-1 items-center gap-2 rounded-md px-2 py-1 text-left hover:bg-subtle";

interface DependenciesProps {
  task: Task;
  direction: "dependsOn" | "dependedBy";
}

function edgeTo(otherUuid: string, { task, direction }: DependenciesProps): InputOf<"addDependency"> {
  return direction === "dependsOn"
    ? { taskUuid: task.uuid, dependsOnUuid: otherUuid }
    : { taskUuid: otherUuid, dependsOnUuid: task.uuid };
}

export function DependenciesSection({
  onOpen,
  ...props
}: DependenciesProps & { onOpen(uuid: string): void }): ReactNode {
  const { t } = useTranslation(["tasks", "ui"]);
  const ofGraph = useGraphWords();
  const { task, direction } = props;

  function remove({ uuid, title }: Task["dependsOn"][number]): void {
    const [from, to] = direction === "dependsOn" ? [title, task.title] : [task.title, title];
    confirm({
      title: ofGraph("removeTitle"),
      description: ofGraph("edge", { from, to }),
      action: t("ui:remove"),
      danger: true,
      onSubmit: () => write("removeDependency", edgeTo(uuid, props)),
    });
  }

  return (
    <Section
      title={t(`dependencies.${direction}.title`)}
      actions={
        <IconButton
          icon={Plus}
          label={t(`dependencies.${direction}.add`)}
          onClick={() => openDialog(<TaskPicker {...props} />)}
        />
      }
    >
      {task[direction].length === 0 && <p className="text-muted">{t(`dependencies.${direction}.empty`)}</p>}
      <ul className="-ml-2">
        {task[direction].map((other) => (
          <li key={other.uuid} className="flex items-center">
            <button type="button" onClick={() => onOpen(other.uuid)} className={ROW}>
              <TaskStatusIcon status={other.status} />
              <RecordKey value={other.key} />
              <span className="truncate">{other.title}</span>
            </button>
            <IconButton
              icon={X}
              label={t("dependencies.remove", { title: other.title })}
              tooltip={t("ui:remove")}
              onClick={() => remove(other)}
            />
          </li>
        ))}
      </ul>
      {direction === "dependedBy" && task.moreDependedBy && (
        <p className="text-muted">{ofGraph("moreDependents", { total: task.moreDependedBy })}</p>
      )}
    </Section>
  );
}

/** A word that is a task's whole key or number puts it first, so that Enter takes SHOP-4 and not SHOP-42. */
function matching<Named extends Pick<Task, "key" | "title">>(tasks: Named[], text: string): Named[] {
  const words = text.toUpperCase().split(/\s+/);
  const isNamed = ({ key }: Named): boolean => words.some((word) => key === word || key.endsWith(`-${word}`));
  return tasks
    .filter(({ key, title }) => words.every((word) => `${key} ${title.toUpperCase()}`.includes(word)))
    .sort((one, other) => Number(isNamed(other)) - Number(isNamed(one)));
}

function TaskPicker(props: DependenciesProps): ReactNode {
  const { t } = useTranslation("tasks");
  const { task, direction } = props;
  const [text, setText] = useState("");
  const graph = useRead("getTaskGraph", task.project && { projectUuid: task.project.uuid });
  const add = useWrite("addDependency", { onDone: useCloseDialog(), onError: () => {} });

  const taken = new Set([task, ...task[direction]].map(({ uuid }) => uuid));
  const others = (graph.data?.tasks ?? []).filter(({ uuid }) => !taken.has(uuid)).reverse();
  const matches = matching(others, text);

  function choose(uuid: string | undefined): void {
    if (uuid && !add.isPending) add.mutate(edgeTo(uuid, props));
  }

  return (
    <Dialog title={t(`dependencies.${direction}.add`)}>
      <div className="flex flex-col gap-2">
        <Input
          aria-label={t("dependencies.find")}
          placeholder={t("dependencies.find")}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={({ key }) => key === "Enter" && text.trim() && choose(matches[0]?.uuid)}
        />
        <Failure error={add.error} />
        <Loaded query={graph}>
          {() => (
            <ul className="empty:hidden">
              {matches.slice(0, MATCHES_SHOWN).map(({ uuid, key, title, status }) => (
                <li key={uuid} className="flex">
                  <button type="button" onClick={() => choose(uuid)} className={ROW}>
                    <TaskStatusIcon status={status} />
                    <RecordKey value={key} />
                    <span className="truncate">{title}</span>
                  </button>
                </li>
              ))}
            </ul>
          )}
        </Loaded>
        <p role="status" className="px-2 text-muted text-xs empty:hidden">
          {graph.data && matches.length === 0 && t("dependencies.noMatch")}
          {matches.length > MATCHES_SHOWN && t("dependencies.more", { count: matches.length - MATCHES_SHOWN })}
        </p>
      </div>
    </Dialog>
  );
}
