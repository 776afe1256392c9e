import type { ReactNode } from "react";
import type { Obstacle } from "../../../src/contract/findings.ts";
import { useWords } from "./words.ts";

export function ObstacleText({ obstacle }: { obstacle: Obstacle }): ReactNode {
  const t = useWords();
  const { id, branch = "", folder = "", files = "", host = "", variables = "", detail } = obstacle;
  return (
    <>
      {t(`obstacle.${id}`, { branch, folder, files, host, variables })}
      {detail && <samp className="mt-1 block whitespace-pre-wrap text-xs">{detail}</samp>}
    </>
  );
}
