import { z } from "zod";
import type { Connection } from "../client/connection.ts";
import { messageOf } from "../client/errors.ts";
import { rest } from "../client/rest.ts";
import { clip } from "../contract/text.ts";
import { submitsTask } from "../contract/triggers.ts";
import type { Progress } from "../host/running-turn.ts";
import type { Intercept, Send, ToolCall } from "./clients/relay.ts";
import { fitDiff } from "./git/fit-diff.ts";
import type { Change, Worktree } from "./git/worktree.ts";
import { oneLine } from "../contract/names.ts";
import { oneAtATime } from "./one-at-a-time.ts";

const SUBJECT_LENGTH = 100;

interface Setting {
  connection: Connection;
  worktree: Worktree;
  progress: Progress;
  author: string;
  mask(text: string): string;
}

/**
 * Gives each round that the turn opens its commit and diff, which come from git and never from the model. The client
 * hears that a task is submitted only afterwards, so its next edit cannot slip into that task's change.
 */
export function attachChanges({ connection, worktree, progress, author, mask }: Setting): Intercept {
  const inTurn = oneAtATime();

  async function commit(taskUuid: string, title: string): ReturnType<Worktree["submit"]> {
    const { change, undo } = await worktree.submit({ taskUuid, subject: clip(oneLine(title), SUBJECT_LENGTH), author });
    return { change: change && { ...change, diff: fitDiff(mask(change.diff), worktree.branch) }, undo };
  }

  function announce(title: string, change: Change | undefined): void {
    const what = change ? `is at ${change.commit.slice(0, 8)} on ${worktree.branch}` : "changed no file";
    progress.output({ type: "notice", text: `"${title}" ${what}.` });
  }

  /** This tool takes the change itself, so no reviewer ever sees the round without it. */
  async function finish(args: ToolCall["arguments"], send: Send): Promise<void> {
    const taskUuid = z.uuid().safeParse(args.taskUuid).data?.toLowerCase();
    if (!taskUuid) return void (await send(args));
    const { title } = await rest<{ title: string }>(
      { ...connection, timeoutMs: 5_000 },
      "GET",
      `/tasks/${taskUuid}`,
    ).catch(() => ({ title: `Task ${taskUuid}` }));
    const made = await commit(taskUuid, title).catch((error) => {
      progress.output({ type: "error", text: `The work on "${title}" was not committed. ${messageOf(error)}` });
    });
    const { refused } = await send({ ...args, commit: made?.change?.commit, diff: made?.change?.diff });
    if (refused) await made?.undo();
    // A round that got no diff comes back through `changeFor`, which says why.
    else if (made?.change) announce(title, made.change);
  }

  progress.changeFor = ({ taskUuid, title }) =>
    inTurn(async () => {
      const { change } = await commit(taskUuid, title);
      announce(title, change);
      return change ?? {};
    });

  return (call) => {
    if (!submitsTask(call.name, call.arguments)) return undefined;
    return async (send) => {
      if (call.name === "chorus_finish_task") await inTurn(() => finish(call.arguments, send));
      else await send(call.arguments);
      await progress.flush();
    };
  };
}
