import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { MAX_LINE_COMMENTS } from "../../../src/contract/line-comments.ts";
import { toast } from "../ui/toast.tsx";
import { anchorOf } from "./anchors.ts";
import { type Entry, NO_FILE } from "./entries.ts";
import type { FileActions } from "./file-section.tsx";
import { fileInSight, sectionOf } from "./on-screen.ts";
import { changePending, hasText, type Reviewed, readPending } from "./pending.ts";
import type { Line } from "./read-diff.ts";
import { useViewed } from "./use-viewed.ts";
import { useWords } from "./words.ts";

/** The selected lines run from `from` to `to`, in either direction, within one hunk. */
interface Selection {
  entry: Entry;
  from: Line;
  to: Line;
}

function selectedIn({ entry: { lines }, from, to }: Selection): Line[] {
  const ends = [lines.indexOf(from), lines.indexOf(to)];
  return lines.slice(Math.min(...ends), Math.max(...ends) + 1);
}

export interface Reading {
  selection: (Selection & { lines: Line[] }) | undefined;
  /** The file that was last turned to, and the one above it, which would push it down if it were drawn later. */
  isAtHand(entry: Entry): boolean;
  isViewed(entry: Entry): boolean;
  isOpen(entry: Entry): boolean;
  actions: FileActions & { show(entry: Entry): void };
  stepFile(by: 1 | -1): void;
  stepLine(by: 1 | -1, extendsSelection: boolean): void;
  toggleViewed(): void;
  toggleOpen(): void;
  comment(): void;
}

/** A person's way through the files: what is folded, viewed and selected. With `reviewed`, lines take comments. */
export function useReading(entries: Entry[], root: HTMLElement | null, reviewed: Reviewed | undefined): Reading {
  const t = useWords();
  const [marks, setMark] = useViewed();
  const [folds, setFolds] = useState(new Map<Entry, boolean>());
  const [picked, setPicked] = useState<Selection>();
  const [shown, setShown] = useState(0);
  const selection = useMemo(() => picked && { ...picked, lines: selectedIn(picked) }, [picked]);

  const isViewed = ({ mark }: Entry): boolean => mark !== undefined && marks.has(mark);
  const isOpen = (entry: Entry): boolean => folds.get(entry) ?? (!isViewed(entry) && !entry.machineKind);
  const setOpen = (entry: Entry, opens: boolean): void => setFolds((all) => new Map(all).set(entry, opens));

  function show({ index }: Entry): void {
    flushSync(() => setShown(index));
    const section = sectionOf(root, index);
    section?.scrollIntoView();
    section?.focus({ preventScroll: true });
  }

  /** Folding a file that has been scrolled halfway would otherwise leave the person somewhere in the next ones. */
  function fold(entry: Entry, opens: boolean): void {
    flushSync(() => setOpen(entry, opens));
    if (!opens) sectionOf(root, entry.index)?.scrollIntoView({ block: "nearest" });
  }

  function setViewed(entry: Entry, views: boolean): void {
    if (entry.mark) setMark(entry.mark, views);
    fold(entry, !views);
  }

  function select(entry: Entry, line: Line, extendsSelection: boolean): Selection {
    const hunk = entry.file.hunks.find(({ lines }) => lines.includes(line));
    const from = extendsSelection && picked && hunk?.lines.includes(picked.from) ? picked.from : line;
    const next = { entry, from, to: line };
    flushSync(() => {
      setOpen(entry, true);
      setPicked(next);
    });
    return next;
  }

  /** With no lines, it is about the whole file. Its field has the focus when this returns, ready for the next letter. */
  function commentOn(entry: Entry | undefined, lines: Line[]): void {
    if (!reviewed) return;
    const { path = NO_FILE, since } = entry?.file ?? {};
    const { uuid, version } = reviewed;
    const anchor = anchorOf(lines);
    const pending = readPending(uuid).filter(hasText);
    const existing = pending.find(
      (one) =>
        one.path === path &&
        (["side", "line", "endLine", "quote"] as const).every((part) => one[part] === anchor[part]),
    );
    if (!existing && pending.length >= MAX_LINE_COMMENTS)
      return void toast.message(t("comment.tooMany", { count: MAX_LINE_COMMENTS }));
    // Between two rounds, a removed line has a number in neither the base nor the file as it is now.
    const numbers = since === "compared" && anchor.side === "old" ? { line: undefined, endLine: undefined } : {};
    const id = existing?.id ?? Math.random().toString(36).slice(2);
    const added = { id, path, ...anchor, ...numbers, writtenOn: version, text: "" };
    if (!existing) flushSync(() => changePending(uuid, () => [...pending, added]));
    root?.querySelector<HTMLElement>(`[data-comment="${id}"]`)?.focus();
  }

  /** A key acts only on a file that the person can see. If there is none, it brings up the first. */
  function onCurrent(act: (entry: Entry) => void): void {
    const [entry, first] = [entries[fileInSight(root) ?? -1], entries[0]];
    if (entry) act(entry);
    else if (first) show(first);
  }

  const firstChange = ({ lines }: Entry): Line | undefined => lines.find(({ kind }) => kind !== "context");

  const latest = useRef<Reading["actions"]>(undefined);
  useLayoutEffect(() => {
    latest.current = {
      show,
      setOpen: fold,
      setViewed,
      pick(entry, line, how) {
        const chosen = select(entry, line, how.extends);
        if (how.comments) commentOn(entry, selectedIn(chosen));
      },
    };
  });
  const [actions] = useState((): Reading["actions"] => ({
    show: (entry) => latest.current?.show(entry),
    setOpen: (...given) => latest.current?.setOpen(...given),
    setViewed: (...given) => latest.current?.setViewed(...given),
    pick: (...given) => latest.current?.pick(...given),
  }));

  return {
    selection,
    isAtHand: ({ index }) => index === shown || index === shown - 1,
    isViewed,
    isOpen,
    actions,
    stepFile: (by) =>
      onCurrent((entry) => {
        const isEntered = root?.contains(document.activeElement);
        show((isEntered && entries[entry.index + by]) || entry);
      }),
    stepLine: (by, extendsSelection) =>
      onCurrent((entry) => {
        const line = picked?.entry === entry ? entry.lines[entry.lines.indexOf(picked.to) + by] : firstChange(entry);
        if (!line) return;
        select(entry, line, extendsSelection);
        const cells = [...(root?.querySelectorAll(".diff-code-selected") ?? [])];
        cells.at(by > 0 ? -1 : 0)?.scrollIntoView({ block: "nearest" });
      }),
    toggleViewed: () =>
      onCurrent((entry) => {
        const views = !isViewed(entry);
        setViewed(entry, views);
        show((views && entries.slice(entry.index + 1).find((next) => !isViewed(next))) || entry);
      }),
    toggleOpen: () => onCurrent((entry) => fold(entry, !isOpen(entry))),
    // It always opens a field. The sentence that follows would otherwise be taken for shortcuts, such as V.
    comment() {
      const entry = entries[fileInSight(root) ?? 0];
      const line = entry && (picked?.entry === entry ? picked.to : firstChange(entry));
      commentOn(entry, line ? selectedIn(select(entry, line, true)) : []);
    },
  };
}
