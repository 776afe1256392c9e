import { useQuery } from "@tanstack/react-query";
import { memo, type ReactNode, useMemo } from "react";
import { type ChangeData, Diff, type EventMap, getChangeKey, type HunkData, type RenderGutter } from "react-diff-view";
import { highlighterCode, tokensOf } from "./colours.ts";
import type { Placed } from "./entries.ts";
import { CommentBox } from "./line-comments.tsx";
import type { Reviewed } from "./pending.ts";
import type { Line } from "./read-diff.ts";
import { visibleCode } from "./visible.ts";
import { useWords } from "./words.ts";

/**
 * The library is told each line's position in its hunk as its number. It allocates by the highest number and keys its
 * rows by them, and an agent's diff may have huge numbers, or none.
 */
function changeOf({ kind, text }: Line, index: number, hidesCr: boolean): ChangeData {
  const [content, lineNumber] = [visibleCode(hidesCr ? text.replace(/\r$/, "") : text), index + 1];
  if (kind === "added") return { type: "insert", isInsert: true, content, lineNumber };
  if (kind === "removed") return { type: "delete", isDelete: true, content, lineNumber };
  return { type: "normal", isNormal: true, content, oldLineNumber: lineNumber, newLineNumber: lineNumber };
}

function indexOf(change: ChangeData): number {
  return (change.type === "normal" ? change.oldLineNumber : change.lineNumber) - 1;
}

/** Puts each removed line before the added one that replaces it, which is how the library pairs them. */
function paired(changes: ChangeData[]): ChangeData[] {
  const result: ChangeData[] = [];
  const removed: ChangeData[] = [];
  for (const change of changes) {
    if (change.type === "delete") removed.push(change);
    else if (change.type === "insert") result.push(...removed.splice(0, 1), change);
    else result.push(...removed.splice(0), change);
  }
  return [...result, ...removed];
}

function hunkOf(changes: ChangeData[]): HunkData {
  return { content: "", oldStart: 1, newStart: 1, oldLines: changes.length, newLines: changes.length, changes };
}

export type PickLine = (line: Line, how: { extends: boolean; comments: boolean }) => void;

interface HunkTableProps {
  lines: Line[];
  /** How many of them to show. */
  count: number;
  language: string;
  isSplit: boolean;
  /** A file whose lines all end in CRLF says so once. */
  hidesCr: boolean;
  selected: Line[] | undefined;
  comments: Placed[] | undefined;
  reviewed: Reviewed | undefined;
  onPick: PickLine;
}

/** The lines of one hunk. Each has a table of its own, so that a comment that it cuts off colours no other. */
export const HunkTable = memo(function HunkTable(props: HunkTableProps): ReactNode {
  const { lines, count, language, isSplit, hidesCr, selected, comments, reviewed, onPick } = props;
  const t = useWords();
  const highlighter = useQuery(highlighterCode).data;
  const changes = useMemo(
    () => lines.slice(0, count).map((line, index) => changeOf(line, index, hidesCr)),
    [lines, count, hidesCr],
  );
  const hunks = useMemo(() => [hunkOf(isSplit ? paired(changes) : changes)], [changes, isSplit]);
  const tokens = useMemo(
    () => tokensOf(hunkOf(paired(changes)), language, highlighter),
    [changes, language, highlighter],
  );

  const cells = useMemo(() => {
    const gutterEvents: EventMap = {
      // Not on the click: an empty comment that lost the focus first would go, and move the line from under the pointer.
      onMouseDown({ change }, event) {
        const line = change && lines[indexOf(change)];
        if (!line || event.button !== 0) return;
        event.preventDefault();
        onPick(line, { extends: event.shiftKey, comments: true });
      },
    };
    const codeEvents: EventMap = {
      onClick({ change }) {
        const line = change && lines[indexOf(change)];
        if (line) onPick(line, { extends: false, comments: false });
      },
    };
    const renderGutter: RenderGutter = ({ change, side }) =>
      lines[indexOf(change)]?.[side === "old" ? "before" : "after"];
    return { renderGutter, gutterEvents, codeEvents };
  }, [lines, onPick]);

  const widgets: Record<string, ReactNode> = {};
  for (const change of changes) {
    const line = lines[indexOf(change)];
    const here = comments?.filter((placed) => placed.line === line) ?? [];
    if (!line?.lacksNewline && here.length === 0) continue;
    widgets[getChangeKey(change)] = (
      <>
        {line?.lacksNewline && <p className="px-3 font-sans text-muted">{t("noNewline")}</p>}
        {here.map(
          ({ comment }) =>
            reviewed && (
              <div key={comment.id} className="p-2">
                <CommentBox reviewed={reviewed} comment={comment} />
              </div>
            ),
        )}
      </>
    );
  }

  const chosen = new Set<Line | undefined>(selected);
  return (
    <Diff
      diffType="modify"
      viewType={isSplit ? "split" : "unified"}
      optimizeSelection
      hunks={hunks}
      tokens={tokens}
      widgets={widgets}
      selectedChanges={changes.filter((change) => chosen.has(lines[indexOf(change)])).map(getChangeKey)}
      {...cells}
    />
  );
});
