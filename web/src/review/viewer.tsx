import "./diff.css";
import { type KeyboardEvent, type ReactNode, use, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { useRead } from "../api/hooks.ts";
import { DecisionFrame } from "../shared/review-panes.tsx";
import { isPressed, isTextField, useHotkey } from "../ui/keyboard.tsx";
import { Failure, Notice } from "../ui/notice.tsx";
import { Section } from "../ui/page.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { usePreference } from "../ui/stored-state.ts";
import { entriesOf, placeComments } from "./entries.ts";
import { FileSection } from "./file-section.tsx";
import { FileTree } from "./file-tree.tsx";
import { FullWidth } from "./full-width.tsx";
import { type Commands, KEYS, KeysDialog } from "./keys.tsx";
import { CommentBox } from "./line-comments.tsx";
import { fileInSight, useFileInSight, useIsWider } from "./on-screen.ts";
import { type Reviewed, usePending } from "./pending.ts";
import { readDiff } from "./read-diff.ts";
import { changesSince } from "./since.ts";
import { Toolbar } from "./toolbar.tsx";
import { useReading } from "./use-reading.ts";
import { useWords } from "./words.ts";

/** From this width, each of two columns holds about 60 characters, and one column beside the tree about 90. */
const ROOMY = 1000;
/** A diff of up to this many lines is drawn whole, so that the browser's search finds all of it. */
const DRAWN_AT_ONCE = 300;

export interface ViewerProps {
  diff: string;
  /** Heads lines that name no file. */
  label?: string;
  /** Makes it a change to code, with a tree and marks. Without it, it is a comparison of Markdown. */
  reviewed?: Reviewed;
  takesComments?: boolean;
  /** The round of the task `reviewed` that the person last judged. */
  lastJudged?: number;
}

export function Viewer({ diff, label, reviewed: given, takesComments, lastJudged }: ViewerProps): ReactNode {
  const t = useWords();
  const reviewed = useMemo(() => given, [given?.uuid, given?.version]);
  const commented = takesComments ? reviewed : undefined;
  const [root, setRoot] = useState<HTMLElement | null>(null);
  const isRoomy = useIsWider(root, ROOMY);
  const [isFull, setFull] = useState(false);
  const [prefersSplit, setPrefersSplit] = usePreference("diff.sideBySide", false);
  const [prefersTree, setPrefersTree] = usePreference("diff.tree", true);
  const [isTreeDropped, setTreeDropped] = useState(false);
  const [wantsSince, setWantsSince] = useState(false);

  const earlier = useRead(
    "getRoundDiff",
    wantsSince && reviewed && lastJudged ? { taskUuid: reviewed.uuid, round: lastJudged } : null,
  );
  const earlierDiff = earlier.data?.diff ?? undefined;
  const files = useMemo(() => readDiff(diff), [diff]);
  const entries = useMemo(
    () => entriesOf(earlierDiff === undefined ? files : changesSince(readDiff(earlierDiff), files), files, reviewed),
    [files, earlierDiff, reviewed],
  );
  const pending = usePending(commented?.uuid ?? "");
  const comments = useMemo(() => placeComments(pending, entries), [pending, entries]);
  const reading = useReading(entries, root, commented);
  const current = Math.min(useFileInSight(root), entries.length - 1);
  const isSplit = prefersSplit && (isRoomy || (isFull && innerWidth >= 768));
  const showsTree = files.length > 1 && (isRoomy ? prefersTree : isTreeDropped);

  // Entering or leaving full width draws the files anew, and the person stays at theirs.
  const resumeAt = useRef<number>(undefined);
  const resume = useEffectEvent(() => {
    if (!root || resumeAt.current === undefined) return;
    const entry = entries[resumeAt.current];
    if (entry) reading.actions.show(entry);
    else root.focus();
    resumeAt.current = undefined;
  });
  useEffect(() => queueMicrotask(resume), [root]);

  function changeWidth(toFull: boolean): void {
    resumeAt.current = fileInSight(root) ?? 0;
    setFull(toFull);
  }

  function toggleTree(): void {
    // The focus may be in the tree, and must not go with it.
    if (showsTree) root?.focus({ preventScroll: true });
    if (isRoomy) setPrefersTree(!prefersTree);
    else setTreeDropped(!isTreeDropped);
  }

  const commands: Commands = {
    previousFile: files.length > 0 && (() => reading.stepFile(-1)),
    nextFile: files.length > 0 && (() => reading.stepFile(1)),
    viewed: reviewed && reading.toggleViewed,
    fold: reviewed && reading.toggleOpen,
    comment: commented && reading.comment,
    fullWidth: () => changeWidth(!isFull),
    sideBySide() {
      setPrefersSplit(!isSplit);
      if (!isSplit && !isRoomy && !isFull) changeWidth(true);
    },
    tree: files.length > 1 && toggleTree,
    since: lastJudged !== undefined && (() => setWantsSince(!wantsSince)),
    help: reviewed && (() => openDialog(<KeysDialog commands={commands} />)),
  };

  function commandFor(event: globalThis.KeyboardEvent): Commands[keyof Commands] {
    const names = Object.keys(KEYS) as (keyof Commands)[];
    const name = names.find((one) => KEYS[one].some((key) => isPressed(event, key)));
    return name && commands[name];
  }

  // The diff that the Inbox asks about hears its keys anywhere on the page, and any other while it has the focus.
  const isAskedAbout = use(DecisionFrame) !== undefined;
  useHotkey(Object.values(KEYS).flat(), (event) => (commandFor(event) || undefined)?.(), isAskedAbout);

  function handleKey(event: KeyboardEvent): void {
    if (event.defaultPrevented || isTextField(event.target)) return;
    const step = { ArrowDown: 1 as const, ArrowUp: -1 as const }[event.key];
    const movesLine = step && commented && (event.target as Element).closest("[data-file]");
    const run = movesLine ? () => reading.stepLine(step, event.shiftKey) : commandFor(event.nativeEvent);
    if (!run) return;
    event.preventDefault();
    run();
  }

  const tree = (className: string): ReactNode => (
    <FileTree
      entries={entries}
      current={current}
      isViewed={reading.isViewed}
      comments={comments.byEntry}
      onPick={reading.actions.show}
      onClose={isRoomy ? undefined : toggleTree}
      className={className}
    />
  );
  const { selection } = reading;
  const isSmall = entries.reduce((sum, { lines }) => sum + lines.length, 0) <= DRAWN_AT_ONCE;
  const sameCount = files.length - entries.filter(({ file }) => file.since !== "dropped").length;
  const title = label ?? t("untitled");

  if (files.length === 0) return <p className="text-muted">{t("empty")}</p>;
  const viewer = (
    // biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys that are pressed on the controls inside it.
    <div ref={setRoot} tabIndex={-1} onKeyDown={handleKey} className="isolate min-w-0 outline-none">
      <Toolbar
        entries={reviewed && entries}
        viewedCount={entries.filter(reading.isViewed).length}
        commentCount={pending.length}
        commands={commands}
        isOn={{ tree: showsTree, sideBySide: isSplit, fullWidth: isFull, since: wantsSince }}
      >
        {showsTree &&
          !isRoomy &&
          tree("absolute top-full left-0 max-h-[50dvh] w-80 max-w-full rounded-lg border bg-raised p-1 shadow-float")}
      </Toolbar>
      <div className="flex items-start gap-3">
        {showsTree && isRoomy && tree("sticky top-10 max-h-[calc(100dvh-10rem)] w-56 shrink-0")}
        {/* biome-ignore lint/a11y/noStaticElementInteractions: it only notices that the person has turned to a file. */}
        <div onFocus={() => setTreeDropped(false)} className="flex min-w-0 flex-1 flex-col gap-3 pt-0.5">
          <Failure error={earlier.error} />
          {lastJudged !== undefined && earlierDiff !== undefined && (
            <Notice tone="blue" role="status">
              {t("since.summary", { round: lastJudged })} {sameCount > 0 && t("since.same", { count: sameCount })}
            </Notice>
          )}
          {commented && comments.elsewhere.length > 0 && (
            <Section title={t("comment.elsewhere")} className="flex flex-col gap-y-1.5">
              {comments.elsewhere.map((comment) => (
                <CommentBox key={comment.id} reviewed={commented} comment={comment} showsQuote />
              ))}
            </Section>
          )}
          {entries.map((entry) => (
            <FileSection
              key={`${entry.index} ${entry.file.path}`}
              entry={entry}
              label={title}
              language={reviewed ? undefined : "markdown"}
              isOpen={reading.isOpen(entry)}
              isViewed={reading.isViewed(entry)}
              isSplit={isSplit}
              isDrawnAtOnce={isSmall || !reviewed || reading.isAtHand(entry)}
              selected={commented && selection?.entry === entry ? selection.lines : undefined}
              comments={comments.byEntry.get(entry.index)}
              reviewed={commented}
              actions={reading.actions}
            />
          ))}
        </div>
      </div>
      <p aria-live="polite" className="sr-only">
        {commented && selection && t(`line.${selection.to.kind}`, { text: selection.to.text })}
      </p>
    </div>
  );
  return isFull ? (
    <FullWidth label={title} onClose={() => changeWidth(false)}>
      {viewer}
    </FullWidth>
  ) : (
    viewer
  );
}
