import type { UseMutationResult } from "@tanstack/react-query";
import { t } from "i18next";
import { showError, useWrite } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { openDialog } from "../ui/prompts.tsx";
import { toast } from "../ui/toast.tsx";
import type { Selected } from "./selection.ts";

type Stopped = Result<"stopTaskDevelopment">;

export function askToStart(selected: Selected, onStarted?: () => void): void {
  import("./start-dialog.tsx").then(
    ({ StartDialog }) => openDialog(<StartDialog selected={selected} onStarted={onStarted} />),
    showError,
  );
}

export function announceStop({ tasks: count, autoBuild }: Stopped): void {
  const text = count > 0 ? t("queue:stop.done", { count }) : t("queue:stop.nothing");
  toast.message(text, { description: autoBuild && t("queue:stop.autoBuild") });
}

export function useStop(onStopped?: () => void): UseMutationResult<Stopped, Error, Selected> {
  return useWrite("stopTaskDevelopment", {
    onDone(result) {
      announceStop(result);
      if (result.tasks > 0) onStopped?.();
    },
  });
}
