import { type ReactNode, useMemo, useState } from "react";
import type { Remark } from "../../../src/backlogs/remarks.ts";
import { groupBy } from "../../../src/contract/collections.ts";
import { Scroller, Section } from "../ui/page.tsx";
import { remarkText } from "./remark-text.ts";
import { useWords } from "./words.ts";

const AT_A_TIME = 200;

function Group({ remarks }: { remarks: Remark[] }): ReactNode {
  const t = useWords();
  const [shown, setShown] = useState(remarks.length > 3 ? 1 : remarks.length);
  const hidden = remarks.length - shown;
  return (
    <li className="flex flex-col items-start gap-1 px-3 py-2 [overflow-wrap:anywhere]">
      {remarks.slice(0, shown).map((remark, index) => (
        <p key={index}>{remarkText(remark)}</p>
      ))}
      {hidden > 0 && (
        <button type="button" onClick={() => setShown(shown + AT_A_TIME)} className="font-medium text-accent text-xs">
          {t("preview.moreRemarks", { total: hidden })}
        </button>
      )}
    </li>
  );
}

/** Remarks of one sort stand together, so that a thousand of them hide no other. */
export function RemarkList({ remarks }: { remarks: Remark[] }): ReactNode {
  const t = useWords();
  const groups = useMemo(() => [...groupBy(remarks, ({ id }) => id)], [remarks]);
  if (remarks.length === 0) return null;
  return (
    <Section title={t("preview.remarks", { total: remarks.length })}>
      <Scroller className="card max-h-48">
        <ul className="divide-y">
          {groups.map(([id, group]) => (
            <Group key={id} remarks={group} />
          ))}
        </ul>
      </Scroller>
    </Section>
  );
}
