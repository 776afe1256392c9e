import { type CSSProperties, Fragment, memo, type ReactNode, useCallback, useMemo, useState } from "react";
import { useInView } from "react-intersection-observer";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/style.ts";
import { languageOf } from "./colours.ts";
import type { Entry, Placed } from "./entries.ts";
import { FileHeader } from "./file-header.tsx";
import { HunkTable, type PickLine } from "./hunk-table.tsx";
import type { Reviewed } from "./pending.ts";
import type { Line } from "./read-diff.ts";
import { visibleCode, visiblePath } from "./visible.ts";
import { useWords } from "./words.ts";

const LINES_AT_A_TIME = 500;
const LINE_HEIGHT = 20;
const DRAWN_AHEAD = "600px 0px";

/** The same functions at each render, so that a change to one file draws no other. */
export interface FileActions {
  setOpen(entry: Entry, isOpen: boolean): void;
  setViewed(entry: Entry, isViewed: boolean): void;
  pick(entry: Entry, ...picked: Parameters<PickLine>): void;
}

interface FileSectionProps {
  entry: Entry;
  /** For text that names no file. */
  label: string;
  language: string | undefined;
  isOpen: boolean;
  isViewed: boolean;
  isSplit: boolean;
  /** Otherwise its lines are drawn when they come near the screen. */
  isDrawnAtOnce: boolean;
  selected: Line[] | undefined;
  comments: Placed[] | undefined;
  /** Set if its lines take comments. */
  reviewed: Reviewed | undefined;
  actions: FileActions;
}

export const FileSection = memo(function FileSection(props: FileSectionProps): ReactNode {
  const { entry, label, isOpen, isViewed, comments, actions } = props;
  const t = useWords();
  const { file, lines } = entry;
  const name = file.path === undefined ? label : visiblePath(file.path);
  const isCrlf = useMemo(() => {
    const ended = lines.filter(({ lacksNewline }) => !lacksNewline);
    return ended.length > 0 && ended.every(({ text }) => text.endsWith("\r"));
  }, [lines]);
  return (
    // biome-ignore lint/a11y/useSemanticElements: as regions, 200 files would bury the page's landmarks.
    <div
      role="group"
      aria-label={name}
      tabIndex={-1}
      data-file={entry.index}
      className="scroll-mt-11 rounded-lg border outline-offset-0"
    >
      <FileHeader
        entry={entry}
        name={name}
        isOpen={isOpen}
        isViewed={isViewed}
        isCrlf={isCrlf}
        commentCount={comments?.length ?? 0}
        onOpen={(opens) => actions.setOpen(entry, opens)}
        onViewed={(views) => actions.setViewed(entry, views)}
      />
      {isOpen && file.since && file.since !== "compared" && (
        <p className="border-t px-3 py-1.5 text-muted text-xs">{t(`since.${file.since}`)}</p>
      )}
      {isOpen && file.hunks.length > 0 && <Hunks {...props} isCrlf={isCrlf} />}
    </div>
  );
});

/** `items`, if any is among `lines`. Otherwise undefined, which lets the hunk skip the render. */
function within<Item>(items: Item[] | undefined, lines: Line[], lineOf: (item: Item) => Line): Item[] | undefined {
  return items?.some((item) => lines.includes(lineOf(item))) ? items : undefined;
}

function Hunks(props: FileSectionProps & { isCrlf: boolean }): ReactNode {
  const { entry, language, isSplit, isDrawnAtOnce, isCrlf, selected, comments, reviewed, actions } = props;
  const t = useWords();
  const { file, lines } = entry;
  const [wanted, setWanted] = useState(LINES_AT_A_TIME);
  const { ref, inView } = useInView({ rootMargin: DRAWN_AHEAD, scrollMargin: DRAWN_AHEAD, triggerOnce: true });
  const onPick = useCallback<PickLine>((...picked) => actions.pick(entry, ...picked), [actions, entry]);
  const digits = useMemo(
    () => lines.reduce((most, { before = 0, after = 0 }) => Math.max(most, String(Math.max(before, after)).length), 3),
    [lines],
  );

  const inUse = [...(selected?.slice(-1) ?? []), ...(comments ?? []).map(({ line }) => line)];
  const needed = Math.max(0, ...inUse.map((line) => lines.indexOf(line) + 1));
  if (needed > wanted) setWanted(needed + LINES_AT_A_TIME);

  const [isDrawn, setDrawn] = useState(false);
  if (!isDrawn && (inView || isDrawnAtOnce || inUse.length > 0)) setDrawn(true);

  if (!isDrawn) {
    const height = (Math.min(lines.length, wanted) + file.hunks.length) * LINE_HEIGHT;
    return <div ref={ref} className="box-content border-t" style={{ height }} />;
  }

  let room = wanted;
  return (
    <div
      data-takes-comments={reviewed ? "" : undefined}
      style={{ "--digits": digits } as CSSProperties}
      className="overflow-clip rounded-b-[inherit] border-t font-mono text-xs leading-5"
    >
      {file.hunks.map(({ heading, lines }, index) => {
        if (room === 0 && entry.lines.length > wanted) return null;
        const count = Math.min(lines.length, room);
        room -= count;
        return (
          <Fragment key={index}>
            {heading && (
              <p className={cn("whitespace-pre-wrap px-3", count > 0 && "bg-subtle text-muted")}>
                {heading.split("\n").map(visibleCode).join("\n")}
              </p>
            )}
            {count > 0 && (
              <HunkTable
                lines={lines}
                count={count}
                language={language ?? languageOf(file.path ?? "")}
                isSplit={isSplit && file.status !== "added" && file.status !== "deleted"}
                hidesCr={isCrlf}
                selected={within(selected, lines, (line) => line)}
                comments={within(comments, lines, ({ line }) => line)}
                reviewed={reviewed}
                onPick={onPick}
              />
            )}
          </Fragment>
        );
      })}
      {lines.length > wanted && (
        <Button
          variant="ghost"
          size="sm"
          className="w-full rounded-none font-sans"
          onClick={() => setWanted(wanted + 2 * LINES_AT_A_TIME)}
        >
          {t("showMore", { count: lines.length - wanted })}
        </Button>
      )}
    </div>
  );
}
