import { createHash } from "node:crypto";
import type { TaskContext } from "../features/context/assemble.ts";
import type { ScriptedAgent } from "./actor.ts";
import { type SampleTask, TASKS } from "./sample.ts";

/** The shortest that the server allows, so that the visitor sees a lapse within seconds. */
const SHORT_LEASE_SECONDS = 5;

type Task = TaskContext["task"];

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

/** Works on the short path: one call to claim a task and one to finish it. */
export function build(agent: ScriptedAgent, projectUuid: string): Promise<void> {
  let sessionUuid: string | undefined;

  return agent.keep(async () => {
    sessionUuid ??= (await agent.ask<{ uuid: string }>("chorus_create_session", { name: "worker" })).uuid;
    const { task } = await agent.ask<{ task: Task | null }>("chorus_claim_next_task", { projectUuid, sessionUuid });
    if (!task) return;
    const sample = sampleOf(task);
    const holder = { taskUuid: task.uuid, sessionUuid, attempt: task.attempt?.number };
    agent.say(`took "${task.title}".`);
    await agent.pause(2);

    if (sample?.losesItsWorker && holder.attempt === 1) {
      await agent.do("chorus_claim_task", { taskUuid: task.uuid, sessionUuid, leaseSeconds: SHORT_LEASE_SECONDS });
      await agent.do("chorus_report_work", {
        ...holder,
        report: `The route is in \`${sample.file}\`. Its test is next.`,
      });
      agent.say("pretends to crash. Its lease will lapse, and the task will return to the queue with its report.");
      return agent.pause(10);
    }

    const criteria = task.acceptanceCriteriaItems.map(({ uuid, description }) => ({
      uuid,
      devStatus: "passed",
      devEvidence: sample?.criteria[description] ?? "Scripted: nothing was run.",
    }));
    const report = sample
      ? `Added \`${sample.file}\` with its tests. ${sample.description}`
      : "Scripted: a real agent would do this task here.";
    await agent.do("chorus_finish_task", { ...holder, report, criteria, ...(sample && changeFor(sample, task.round)) });
    agent.say(`submitted "${task.title}".`);
  });
}

/** Gives each round one verdict. A pass leaves the task for the visitor, since the project lets only people verify. */
export function review(agent: ScriptedAgent, projectUuid: string): Promise<void> {
  const reviewedRounds = new Map<string, number>();

  return agent.keep(async () => {
    const { tasks } = await agent.ask<{ tasks: Pick<Task, "uuid" | "round">[] }>("chorus_list_tasks", {
      projectUuid,
      status: "to_verify",
    });
    for (const { uuid: taskUuid, round } of tasks) {
      if (reviewedRounds.get(taskUuid) === round) continue;
      reviewedRounds.set(taskUuid, round);
      const { task } = await agent.ask<TaskContext>("chorus_get_task_context", { taskUuid });
      const objection = task.round === 1 ? sampleOf(task)?.slip?.review : undefined;
      const notes = objection ?? "The diff does what each criterion asks, and the tests cover it.";
      await agent.do("chorus_review_task", {
        taskUuid,
        round: task.round,
        verdict: objection ? "fail" : "pass",
        notes,
      });
      agent.say(objection ? `sent "${task.title}" back.` : `passed "${task.title}". It waits for you to verify it.`);
    }
  });
}
