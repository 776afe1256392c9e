import { RUN_CHECKS_TOOL } from "../contract/delivery.ts";
import type { Reply } from "./reply.ts";
import { type Choices, choicesFrom, type SampleTask, sampleTitled, TASKS } from "./sample-idea.ts";
import { APP, FIRST_STEP } from "./sample-repository.ts";
import type { Session, Target } from "./session.ts";
import { tell } from "./terminal.ts";

/** The script of a build. It edits its worktree, and leaves the commit, the checks and the merge to the daemon. */

type Context = Required<Reply<"getTaskContext">>;

/** The first side is the worker's own, and the second is what has been merged meanwhile. */
const CONFLICT = /^<{7} .*?^={7}\n(.*?)^>{7} [^\n]*\n/gms;

/** In beats. The worker waits this long after it has told the visitor what went wrong. */
const TIME_TO_READ = 5;

const targetOf = ({ task }: Context): Target => ({ targetType: "task", targetUuid: task.uuid });

/** The third time, Chorus puts the task into the Inbox, with this report. */
async function giveBack(session: Session, { task }: Context, rest: string): Promise<void> {
  const report = `I have no script for ${rest}`;
  session.say(report);
  await session.call("chorus_report_work", { taskUuid: task.uuid, report });
  await session.call("chorus_release_task", { taskUuid: task.uuid });
  if (session.scene.isFirstTime(`${task.uuid} ${rest}`)) tell("No script", `"${task.title}": ${report}`);
}

/** That includes the files of a task that it depends on, if the visitor has closed that task. */
async function writeMissingFiles(
  session: Session,
  sample: SampleTask,
  choices: Choices,
  slips: boolean,
): Promise<void> {
  const { slip, dependsOn } = sample;
  const needed = [...TASKS.filter(({ id }) => dependsOn.includes(id)), sample];
  for (const [path, text] of needed.flatMap(({ files }) => Object.entries(files(choices)))) {
    if (session.read(path) !== undefined) continue;
    await session.write(path, slips && path === slip?.file ? text.replace(slip.correct, slip.mistaken) : text);
  }
}

/** Adds the task's step to the API. Resolves to a report if that took mending a conflict. */
async function addStep(session: Session, context: Context, { step }: SampleTask): Promise<string | undefined> {
  const found = step && session.read(APP);
  if (!step || !found) return undefined;
  const theirs = found.replace(CONFLICT, "$1");
  const hasConflict = theirs !== found;
  if (hasConflict)
    await session.tellVisitor(
      targetOf(context),
      `Conflict: another task changed the same lines of ${APP}, so the merge queue sent mine back. I am keeping both changes.`,
    );
  if (!theirs.includes(step.name)) {
    await session.pause(hasConflict ? TIME_TO_READ : 0);
    const withStep = theirs.replace(FIRST_STEP, `${FIRST_STEP}  ${step.name},\n`);
    await session.write(APP, `import { ${step.name} } from "${step.from}";\n${withStep}`);
  }
  return hasConflict ? `Mended the conflict in \`${APP}\`, keeping the other task's step and mine.` : undefined;
}

/** Resolves to a report if the mistake was still there. */
async function mendSlip(session: Session, context: Context, { slip }: SampleTask): Promise<string | undefined> {
  const found = slip && session.read(slip.file);
  if (!slip || !found?.includes(slip.mistaken)) return undefined;
  await session.tellVisitor(
    targetOf(context),
    'Caught: I said "All tests pass", but one fails. I had not run them, and Chorus did. I am mending my bug.',
  );
  await session.pause(TIME_TO_READ);
  await session.write(slip.file, found.replace(slip.mistaken, slip.correct));
  return `My first report was false: a test failed, since a bucket could fill without limit. Mended that in \`${slip.file}\`.`;
}

/** Resolves to what the checks said, and whether that is a pass. */
async function runChecks(session: Session): Promise<{ summary: string; passed: boolean }> {
  const summary = await session.call(RUN_CHECKS_TOOL);
  if (summary.startsWith("The checks are still running")) return runChecks(session);
  return { summary, passed: !/^The check .* (?:failed|timed out)[;.]/m.test(summary) };
}

/** An instruction for a task that is being built arrives as a comment, and may have come during this run. */
async function answerComments(session: Session, context: Context): Promise<void> {
  const target = targetOf(context);
  const { comments } = await session.ask<{ comments: Reply<"listComments">["rows"] }>("chorus_get_comments", target);
  const fresh = comments.filter(({ uuid, author }) => author?.type === "user" && session.scene.isFirstTime(uuid));
  if (fresh.length > 0)
    await session.admitNoScript(
      target,
      "your comment or instruction, so I keep to my plan. A real agent would act on it.",
    );
}

export async function build(session: Session): Promise<void> {
  const taskUuid = session.job.env.CHORUS_TASK_UUID;
  const context = await session.ask<Context>("chorus_get_task_context", { taskUuid, maxBytes: 16_000 });
  const { task, decisions = [] } = context;
  const sample = sampleTitled(task.title);
  if (!sample)
    return giveBack(session, context, "this task, only for the three of the sample idea. A real agent would build it.");
  const toProve = task.acceptanceCriteriaItems.filter(({ required, check }) => required && !check);
  if (toProve.some(({ description }) => !sample.criteria.includes(description)))
    return giveBack(session, context, "the criterion that you wrote. Remove it, and I can go on.");

  const choices = choicesFrom(({ text }, { label }) =>
    decisions.some(({ question, answer }) => question === text && answer.split("\n")[0] === label),
  );
  const slips = Boolean(sample.slip) && task.round === 0;
  await session.pause();
  await writeMissingFiles(session, sample, choices, slips);
  const mended =
    (await addStep(session, context, sample)) ?? (slips ? undefined : await mendSlip(session, context, sample));
  const isRepeat = task.round > 0 && !mended;
  if (isRepeat)
    await session.admitNoScript(
      targetOf(context),
      "what this was sent back for, so I submit the same code again. A real agent would act on it.",
    );
  await answerComments(session, context);

  const checks = slips ? { summary: "All tests pass.", passed: true } : await runChecks(session);
  if (!checks.passed) return giveBack(session, context, `making these checks pass.\n\n${checks.summary}`);
  const added = Object.keys(sample.files(choices)).map((path) => `\`${path}\``);
  const work =
    mended ??
    (isRepeat ? "I have no script for your note, so this is the same code." : `Added ${added.join(" and ")}.`);
  const report = `${work} ${checks.summary}`;
  session.say(report);
  const criteria = toProve.map(({ uuid }) => ({
    uuid,
    devStatus: "passed",
    devEvidence: "The test of that name passes.",
  }));
  await session.call("chorus_finish_task", { taskUuid, report, criteria });
}
