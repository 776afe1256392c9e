import { useEffect, useRef, useState } from "react";
import type { ImportPlan } from "../../../src/backlogs/plan.ts";
import { type ImportApi, type ImportResult, uploadImport } from "../../../src/backlogs/upload.ts";
import { call } from "../api/client.ts";
import { showError, write } from "../api/hooks.ts";
import { toast } from "../ui/toast.tsx";
import { useWords } from "./words.ts";

/** Only the last call changes what the page shows. */
const api: ImportApi = {
  listImportedItems: (input) => call("listImportedItems", input),
  startImport: (input) => call("startImport", input),
  allowFinishedItems: (input) => call("allowFinishedItems", input),
  addToImport: (input) => call("addToImport", input),
  finishImport: (input) => write("finishImport", input),
  abandonImport: (input) => call("abandonImport", input),
};

export type Upload =
  | { stage: "idle"; error?: Error }
  | { stage: "running"; done: number; total: number; isStopping?: boolean }
  | { stage: "finished"; result: ImportResult; plan: ImportPlan };

interface Uploader {
  upload: Upload;
  start(plan: ImportPlan): Promise<void>;
  stop(): void;
  forgetError(): void;
}

function askBeforeLeaving(event: Event): void {
  event.preventDefault();
}

/** Closing the dialog stops the upload too. A toast then says how it ended, since the last call cannot be stopped. */
export function useUpload(projectUuid: string, onFailed: () => void): Uploader {
  const t = useWords();
  const [upload, setUpload] = useState<Upload>({ stage: "idle" });
  const running = useRef<AbortController>(undefined);
  const isOpen = useRef(true);
  useEffect(() => {
    isOpen.current = true;
    return () => {
      isOpen.current = false;
      running.current?.abort();
    };
  }, []);

  async function start(plan: ImportPlan): Promise<void> {
    if (running.current) return;
    running.current = new AbortController();
    const { signal } = running.current;
    const onProgress = (done: number, total: number): void =>
      setUpload({ stage: "running", done, total, isStopping: signal.aborted });
    onProgress(0, 1);
    addEventListener("beforeunload", askBeforeLeaving);
    try {
      const result = await uploadImport(api, projectUuid, plan, { onProgress, signal });
      setUpload({ stage: "finished", result, plan });
      if (!isOpen.current) toast.success(t("done.title", { count: result.taskCount }));
    } catch (error) {
      const wasStopped = error === signal.reason;
      setUpload({ stage: "idle", error: wasStopped ? undefined : (error as Error) });
      if (wasStopped) toast.message(t("stopped"));
      else if (isOpen.current) onFailed();
      else showError(error as Error);
    } finally {
      running.current = undefined;
      removeEventListener("beforeunload", askBeforeLeaving);
    }
  }

  function stop(): void {
    running.current?.abort();
    setUpload((now) => (now.stage === "running" ? { ...now, isStopping: true } : now));
  }

  return { upload, start, stop, forgetError: () => setUpload({ stage: "idle" }) };
}
