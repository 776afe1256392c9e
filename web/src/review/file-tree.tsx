import { Check, ChevronRight } from "lucide-react";
import { type KeyboardEvent, memo, type ReactNode, useEffect, useMemo, useRef } from "react";
import { groupBy } from "../../../src/contract/collections.ts";
import { cn } from "../ui/style.ts";
import type { Entry, Placed } from "./entries.ts";
import { CommentCount, Counts } from "./file-header.tsx";
import { visiblePath } from "./visible.ts";
import { useWords } from "./words.ts";

type Node = { name: string; entry: Entry } | { name: string; children: Node[] };

/** Far more than a repository has. What lies deeper shows as part of a file's name. */
const DEEPEST = 20;

/** A folder that holds only one other shares its row: `src/features`. */
function nodesOf(files: { parts: string[]; entry: Entry }[], depth = 0): Node[] {
  const groups = groupBy(files, ({ parts, entry }) =>
    parts.length > depth + 1 && depth < DEEPEST ? parts[depth] : entry,
  );
  return [...groups].flatMap(([name, members]): Node[] => {
    if (typeof name !== "string")
      return members.map(({ parts, entry }) => ({ name: parts.slice(depth).join("/"), entry }));
    const children = nodesOf(members, depth + 1);
    const [only] = children;
    return children.length === 1 && only && "children" in only
      ? [{ ...only, name: `${name}/${only.name}` }]
      : [{ name, children }];
  });
}

const ROW = "flex h-6.5 w-full items-center gap-1.5 rounded px-1.5 text-left -outline-offset-2 hover:bg-subtle";

interface FileRowProps {
  name: string;
  entry: Entry;
  isCurrent: boolean;
  isViewed: boolean;
  commentCount: number;
  onPick(entry: Entry): void;
}

const FileRow = memo(function FileRow({
  name,
  entry,
  isCurrent,
  isViewed,
  commentCount,
  onPick,
}: FileRowProps): ReactNode {
  const t = useWords();
  return (
    <button
      type="button"
      title={visiblePath(entry.file.path ?? name)}
      tabIndex={isCurrent ? 0 : -1}
      aria-current={isCurrent || undefined}
      onClick={() => onPick(entry)}
      className={cn(ROW, isCurrent && "bg-subtle", isViewed && "text-muted")}
    >
      <span className="w-3.5 shrink-0">
        {isViewed && <Check role="img" aria-label={t("viewed")} className="size-3.5 text-green" />}
      </span>
      <span className={cn("min-w-0 flex-1 truncate", entry.file.status === "deleted" && "line-through")}>{name}</span>
      <CommentCount count={commentCount} />
      <Counts {...entry} />
    </button>
  );
});

interface FileTreeProps {
  entries: Entry[];
  current: number;
  isViewed(entry: Entry): boolean;
  comments: Map<number, Placed[]>;
  onPick(entry: Entry): void;
  /** Makes it a drop-down, which takes the focus, and closes at Esc. */
  onClose?(): void;
  className: string;
}

/** One stop for Tab. The arrows move within it. */
export function FileTree({
  entries,
  current,
  isViewed,
  comments,
  onPick,
  onClose,
  className,
}: FileTreeProps): ReactNode {
  const t = useWords();
  const frame = useRef<HTMLElement>(null);
  const nodes = useMemo(
    () => nodesOf(entries.map((entry) => ({ entry, parts: visiblePath(entry.file.path ?? t("untitled")).split("/") }))),
    [entries, t],
  );

  // `scrollIntoView` would scroll the page around the tree as well.
  useEffect(() => {
    const [tree, row] = [frame.current, frame.current?.querySelector<HTMLElement>("[aria-current]")];
    if (!tree || !row?.offsetHeight) return;
    const lowest = row.offsetTop + row.offsetHeight - tree.clientHeight;
    tree.scrollTop = Math.min(row.offsetTop, Math.max(tree.scrollTop, lowest));
  }, [current]);

  const isDropped = onClose !== undefined;
  useEffect(() => {
    if (isDropped) frame.current?.querySelector<HTMLElement>("[aria-current]")?.focus({ preventScroll: true });
  }, [isDropped]);

  function handleKey(event: KeyboardEvent): void {
    if (event.key === "Escape") onClose?.();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const rows = [...event.currentTarget.querySelectorAll<HTMLElement>("button, summary")].filter((row) =>
      row.checkVisibility(),
    );
    rows[rows.indexOf(event.target as HTMLElement) + step]?.focus();
  }

  function list(some: Node[]): ReactNode {
    return some.map((node) =>
      "entry" in node ? (
        <li key={node.entry.index}>
          <FileRow
            {...node}
            isCurrent={node.entry.index === current}
            isViewed={isViewed(node.entry)}
            commentCount={comments.get(node.entry.index)?.length ?? 0}
            onPick={onPick}
          />
        </li>
      ) : (
        <li key={`${node.name}/`}>
          <details open>
            <summary tabIndex={-1} title={node.name} className={cn(ROW, "text-muted")}>
              <ChevronRight className="size-3.5 [[open]>summary>&]:rotate-90" />
              <span className="truncate">{node.name}</span>
            </summary>
            <ul className="pl-2.5">{list(node.children)}</ul>
          </details>
        </li>
      ),
    );
  }

  return (
    <nav ref={frame} aria-label={t("tree")} onKeyDown={handleKey} className={cn("overflow-y-auto text-xs", className)}>
      <ul>{list(nodes)}</ul>
    </nav>
  );
}
