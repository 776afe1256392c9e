import { useState } from "react";
import { ApiError } from "../api/client.ts";
import { toast } from "../ui/toast.tsx";
import { useWords } from "./words.ts";

/** `run` saves a file in a format, and tells the person if that fails. `pending` is the format that is being saved. */
export function useExport<Format>(save: (format: Format) => Promise<void>): {
  run(format: Format): Promise<void>;
  pending: Format | undefined;
} {
  const t = useWords();
  const [pending, setPending] = useState<Format>();

  async function run(format: Format): Promise<void> {
    setPending(format);
    try {
      await save(format);
    } catch (error) {
      if (error instanceof ApiError) toast.error(error.message);
      else toast.error(t("failed"), { description: (error as Error).message });
    } finally {
      setPending(undefined);
    }
  }
  return { run, pending };
}
