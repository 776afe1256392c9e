import type { ReactNode } from "react";
import { attemptKey, type WorkUnderWay } from "../../../src/contract/work-under-way.ts";
import { Notice } from "../ui/notice.tsx";
import { useWords } from "./words.ts";

const ATTEMPTS_NAMED = 8;

/** Whose work a dialog is about to end, and what is lost by that. */
export function WorkNotice({ attempts }: { attempts: WorkUnderWay[] }): ReactNode {
  const t = useWords();
  if (attempts.length === 0) return null;
  return (
    <Notice tone="amber">
      <ul className="font-medium">
        {attempts.slice(0, ATTEMPTS_NAMED).map((attempt) => (
          <li key={attemptKey(attempt)}>{t("attempt", { name: attempt.agent.name, title: attempt.title })}</li>
        ))}
        {attempts.length > ATTEMPTS_NAMED && <li>{t("more", { total: attempts.length - ATTEMPTS_NAMED })}</li>}
      </ul>
      <p className="mt-1">{t("ends")}</p>
      {attempts.some(({ isBuild }) => isBuild) && <p className="mt-1">{t("lost.build")}</p>}
      {attempts.some(({ isBuild }) => !isBuild) && <p className="mt-1">{t("lost.report")}</p>}
    </Notice>
  );
}
