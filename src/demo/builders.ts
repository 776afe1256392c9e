import { createHash } from "node:crypto";
import type { Actor, Script, ScriptedTurn } from "./actor.ts";
import type { Reply } from "./reply.ts";
import { type SampleTask, TASKS } from "./sample.ts";

type Task = Reply<"getTaskContext">["task"];

/** A task that the visitor made has no sample, and gets plainly scripted work. */
function sampleOf(task: Task): SampleTask | undefined {
  return TASKS.find(({ title }) => title === task.title);
}

function changeFor({ file, code, slip }: SampleTask, round: number): { commit: string; diff: string } {
  const lines = (slip && round === 0 ? code.replace(slip.correct, slip.mistaken) : code).split("\n");
  const header = [
    `diff --git a/${file} b/${file}`,
    "new file mode 100644",
    "--- /dev/null",
    `+++ b/${file}`,
    `@@ -0,0 +1,${lines.length} @@`,
  ];
  const diff = `${[...header, ...lines.map((line) => `+${line}`)].join("\n")}\n`;
  return { commit: createHash("sha1").update(diff).digest("hex"), diff };
}

async function mimeWork(agent: ScriptedTurn, task: Task, { file, code, slip }: SampleTask): Promise<void> {
  const isRework = slip && task.round > 0;
  agent.write(isRework ? "The review is right. I will fix that line." : "I will start with the design and the tests.");
  await agent.mime("Read", isRework ? file : "docs/rate-limiting.md", "Read it.");
  await agent.mime("Write", file, `Wrote ${code.split("\n").length} lines.`);
  await agent.mime("Bash", "npm test", "All tests pass.");
}

/** Works on the short path: one call to claim a task and one to finish it. */
export function build(projectUuid: string, planner: Actor, reviewer: Actor): Script {
  return async (agent, wakes) => {
    for (const { action, entityUuid } of wakes)
      if (action === "task_verified") await agent.tell([planner], "task", entityUuid, "This one is verified.");

    for (;;) {
      const { task } = await agent.ask<{ task: Task | null }>("chorus_claim_next_task", { projectUuid });
      if (!task) {
        agent.write("Nothing is ready for me. I rest until I am woken.");
        return undefined;
      }
      const sample = sampleOf(task);
      const holder = { taskUuid: task.uuid, attempt: task.attempt?.number };
      agent.say(`I took "${task.title}".`);
      if (sample) await mimeWork(agent, task, sample);

      if (sample?.losesItsWorker && holder.attempt === 1) {
        await agent.do("chorus_report_work", { ...holder, report: `The route is in \`${sample.file}\`.` });
        agent.say("I now pretend to crash. The turn will run again, and find my report on the task.");
        return { outcome: "crashed", error: "The script crashed on purpose." };
      }

      const criteria = task.acceptanceCriteriaItems.map(({ uuid, description }) => ({
        uuid,
        devStatus: "passed",
        devEvidence: sample?.criteria[description] ?? "Scripted: nothing was run.",
      }));
      const report = sample
        ? `Added \`${sample.file}\` with its tests. ${sample.description}`
        : "Scripted: a real agent would do this task here.";
      const change = sample && changeFor(sample, task.round);
      await agent.do("chorus_finish_task", { ...holder, report, criteria, ...change });
      await agent.tell([reviewer], "task", task.uuid, "This is ready for review.");
      agent.say(`I submitted "${task.title}".`);
    }
  };
}

/** Gives each round one verdict. A pass leaves the task for the visitor, since the project lets only people verify. */
export function review(projectUuid: string): Script {
  const reviewedRounds = new Map<string, number>();

  return async (agent) => {
    const { tasks } = await agent.ask<{ tasks: Pick<Task, "uuid" | "round">[] }>("chorus_list_tasks", {
      projectUuid,
      status: "to_verify",
    });
    const unreviewed = tasks.filter(({ uuid, round }) => reviewedRounds.get(uuid) !== round);
    if (unreviewed.length === 0) agent.write("Nothing waits for a review.");
    for (const { uuid: taskUuid } of unreviewed) {
      const { task } = await agent.ask<Reply<"getTaskContext">>("chorus_get_task_context", { taskUuid });
      const sample = sampleOf(task);
      if (sample) await agent.mime("Read", sample.file, "Read it.");
      const objection = task.round === 1 ? sample?.slip?.review : undefined;
      const notes = objection ?? "The diff does what each criterion asks, and the tests cover it.";
      const verdict = objection ? "fail" : "pass";
      await agent.do("chorus_review_task", { taskUuid, round: task.round, verdict, notes });
      reviewedRounds.set(taskUuid, task.round);
      agent.say(
        objection ? `I sent "${task.title}" back.` : `I passed "${task.title}". It waits for you to verify it.`,
      );
    }
    return undefined;
  };
}
