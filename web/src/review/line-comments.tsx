import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef } from "react";
import { placeOf, withLineComments } from "../../../src/contract/line-comments.ts";
import { showError, write } from "../api/hooks.ts";
import { Badge } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Textarea } from "../ui/fields.tsx";
import { useDiscard } from "../ui/form.tsx";
import { isPressed, isTextField } from "../ui/keyboard.tsx";
import { Section } from "../ui/page.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { changePending, hasText, outgoing, type PendingComment, type Reviewed, usePending } from "./pending.ts";
import { visibleCode, visiblePath } from "./visible.ts";
import { useWords } from "./words.ts";

interface CommentProps {
  reviewed: Reviewed;
  comment: PendingComment;
}

function Place({ reviewed, comment }: CommentProps): ReactNode {
  const t = useWords();
  return (
    <p className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 text-muted text-xs">
      <code className="min-w-0 font-medium text-fg">{visiblePath(placeOf(comment))}</code>
      {comment.side === "old" && <span>{t("comment.removedLines")}</span>}
      {comment.writtenOn !== reviewed.version && <span>{t("comment.earlier")}</span>}
    </p>
  );
}

function setText({ reviewed, comment }: CommentProps, text: string): void {
  changePending(reviewed.uuid, (all) => {
    const index = all.findIndex(({ id }) => id === comment.id);
    // It was removed for being empty when its field went.
    return index < 0 ? [...all, { ...comment, text }] : all.with(index, { ...comment, text });
  });
}

function remove({ reviewed, comment }: CommentProps): void {
  changePending(reviewed.uuid, (all) => all.filter(({ id }) => id !== comment.id));
}

function GoOnWriting(props: CommentProps): ReactNode {
  const t = useWords();
  const text = usePending(props.reviewed.uuid).find(({ id }) => id === props.comment.id)?.text ?? "";
  return (
    <FormDialog
      title={t("comment.moved")}
      description={t("comment.movedHint")}
      action={t("comment.done")}
      onSubmit={() => {}}
    >
      <Place {...props} />
      <Textarea
        aria-label={t("comment.on", { place: placeOf(props.comment) })}
        value={text}
        onFocus={({ target }) => target.setSelectionRange(text.length, text.length)}
        onChange={(event) => setText(props, event.target.value)}
      />
    </FormDialog>
  );
}

/** Each key is stored as it is typed, so there is nothing to save. One that is left empty goes. */
export function CommentBox({ showsQuote, ...props }: CommentProps & { showsQuote?: boolean }): ReactNode {
  const t = useWords();
  const { comment } = props;
  const field = useRef<HTMLTextAreaElement>(null);
  const discard = useDiscard({
    isEdited: hasText(comment),
    reset() {
      remove(props);
      return () => setText(props, comment.text);
    },
  });

  // A new round can take the field away in mid-sentence. The next letters must not act as the page's shortcuts.
  useLayoutEffect(() => {
    const element = field.current;
    const page = location.href;
    return () => {
      if (!element || document.activeElement !== element) return;
      queueMicrotask(() => {
        if (location.href === page && !isTextField(document.activeElement)) openDialog(<GoOnWriting {...props} />);
      });
    };
  }, []);

  function leave(): void {
    field.current?.parentElement?.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
  }

  function handleKey(event: KeyboardEvent): void {
    if (!isPressed(event.nativeEvent, "escape") && !isPressed(event.nativeEvent, "mod+enter")) return;
    event.preventDefault();
    leave();
  }

  return (
    <div className="flex max-w-3xl flex-col gap-1.5 rounded-lg border bg-raised p-2 font-sans text-sm">
      <div className="flex items-center gap-2">
        <Place {...props} />
        <Badge tone="amber">{t("comment.unsent")}</Badge>
        <IconButton
          icon={Trash2}
          label={t("comment.remove")}
          onClick={() => {
            leave();
            if (hasText(comment)) discard();
            else remove(props);
          }}
        />
      </div>
      {showsQuote && comment.quote && (
        <pre className="whitespace-pre-wrap rounded bg-subtle px-2 py-1 text-xs">
          {comment.quote.split("\n").map(visibleCode).join("\n")}
        </pre>
      )}
      <Textarea
        ref={field}
        data-comment={comment.id}
        aria-label={t("comment.on", { place: placeOf(comment) })}
        placeholder={t("comment.placeholder")}
        value={comment.text}
        onChange={(event) => setText(props, event.target.value)}
        onKeyDown={handleKey}
        // Turning to another window blurs the field too.
        onBlur={() => hasText(comment) || !document.hasFocus() || remove(props)}
        className="min-h-9"
      />
    </div>
  );
}

/** What a decision will send, for its dialog. */
export function PendingSummary({ reviewed }: { reviewed: Reviewed }): ReactNode {
  const t = useWords();
  const comments = usePending(reviewed.uuid).filter(hasText);
  return (
    <Section title={t("comment.count", { count: comments.length })}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: only a focused region scrolls with the arrow keys. */}
      <ul tabIndex={0} className="max-h-56 divide-y overflow-y-auto rounded-lg border">
        {comments.map((comment) => (
          <li key={comment.id} className="px-3 py-2">
            <Place reviewed={reviewed} comment={comment} />
            <p className="whitespace-pre-wrap">{comment.text}</p>
          </li>
        ))}
      </ul>
    </Section>
  );
}

/** For a task whose diff is not on screen, as after someone else has decided it. */
export function UnsentOnTask({ reviewed }: { reviewed: Reviewed }): ReactNode {
  const t = useWords();
  const comments = usePending(reviewed.uuid);
  const post = useMutation({
    mutationFn() {
      const { lineComments, onSent } = outgoing(reviewed);
      const content = withLineComments("", lineComments);
      return write("addComment", { targetType: "task", targetUuid: reviewed.uuid, content }, onSent);
    },
    onError: showError,
  });

  return (
    <Section
      title={t("comment.count", { count: comments.length })}
      actions={
        <Button size="sm" pending={post.isPending} onClick={() => post.mutate()}>
          {t("comment.post")}
        </Button>
      }
    >
      <div className="flex flex-col gap-2">
        {comments.map((comment) => (
          <CommentBox key={comment.id} reviewed={reviewed} comment={comment} showsQuote />
        ))}
      </div>
    </Section>
  );
}
