import { Crosshair } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRead, write } from "../api/hooks.ts";
import { type Dependency, Graph } from "../graph/graph.tsx";
import { useWords } from "../graph/words.ts";
import { Button } from "../ui/button.tsx";
import { Loaded } from "../ui/states.tsx";
import type { Scope } from "./types.ts";

/** Laying out more tasks than this takes many seconds, so a larger graph is shown a part at a time. */
const WHOLE_UP_TO = 1000;
const PART = 300;

interface TaskGraphProps {
  scope: Scope;
  /** How many tasks the scope has. */
  total: number;
  selectedUuid: string | undefined;
  onOpen(taskUuid: string): void;
}

export function TaskGraph({ scope, total, ...props }: TaskGraphProps): ReactNode {
  const t = useWords();
  const { selectedUuid } = props;
  const [nearUuid, setNearUuid] = useState(selectedUuid);
  const isPart = total > WHOLE_UP_TO;
  const graph = useRead("getTaskGraph", isPart ? { ...scope, limit: PART, nearUuid } : scope);
  const edit =
    (name: "addDependency" | "removeDependency") =>
    ({ from, to }: Dependency): Promise<unknown> =>
      write(name, { taskUuid: to, dependsOnUuid: from });
  return (
    <>
      {isPart && graph.data && (
        <div className="flex min-h-10 shrink-0 flex-wrap items-center gap-x-3 border-b px-4 py-1.5 text-muted md:px-6">
          {selectedUuid && selectedUuid !== nearUuid && (
            <Button size="sm" icon={Crosshair} onClick={() => setNearUuid(selectedUuid)}>
              {t("part.recentre")}
            </Button>
          )}
          <p>{t("part.shown", { shown: graph.data.tasks.length, total })}</p>
        </div>
      )}
      <div className="min-h-0 flex-1">
        <Loaded query={graph}>
          {({ tasks }) => (
            <Graph
              key={nearUuid}
              nodes={tasks}
              onConnect={edit("addDependency")}
              onDisconnect={edit("removeDependency")}
              {...props}
            />
          )}
        </Loaded>
      </div>
    </>
  );
}
