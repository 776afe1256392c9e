import { expect } from "vitest";
import { daemonOf } from "../../../test/support/delivery.ts";
import { question, test } from "../../../test/support/world.ts";

test("an idea waits for you exactly while the Inbox holds something of it", async ({ world }) => {
  const pm = await world.agent("pm");
  const { lead, projectUuid } = world;
  const ask = (ideaUuid: string) => pm.api.startElaboration({ ideaUuid, depth: "minimal", questions: [question("q")] });
  async function waiting() {
    const { rows, counts } = await lead.api.getIdeaTracker({ projectUuid });
    const group = rows.filter(({ group }) => group === "human_conduct_required");
    expect(counts.human_conduct_required).toBe(group.length);
    return Object.fromEntries(group.map(({ uuid, waitsFor }) => [uuid, waitsFor]));
  }

  const answered = await world.idea();
  await pm.api.claimIdea({ ideaUuid: answered });
  await ask(answered);
  await lead.api.answerElaboration({ ideaUuid: answered, answers: [{ questionId: "q", selectedOptionId: "a" }] });
  const followedUp = await world.elaboratedIdea(pm);
  await ask(followedUp);
  const [stuck, asking, built] = [
    await world.approvedProposal(pm),
    await world.approvedProposal(pm),
    await world.approvedProposal(pm),
  ];
  for (const _ of [1, 2, 3]) {
    await pm.api.claimTask({ taskUuid: stuck.taskUuids[0] });
    await pm.api.releaseTask({ taskUuid: stuck.taskUuids[0] });
  }
  await pm.api.claimTask({ taskUuid: asking.taskUuids[0] });
  await pm.api.askQuestion({ taskUuid: asking.taskUuids[0], question: "Which port?" });
  await world.submit(pm, built.taskUuids[0]);
  const shared = [await world.elaboratedIdea(pm), await world.elaboratedIdea(pm)];
  const { proposalUuid } = await world.pendingProposal(pm, { inputUuids: shared });

  expect(await waiting()).toEqual({
    [answered]: ["answer_questions"],
    [followedUp]: ["answer_questions"],
    [stuck.ideaUuid]: ["needs_human"],
    [asking.ideaUuid]: ["question"],
    [built.ideaUuid]: ["verify_work"],
    [shared[0]]: ["review_proposal"],
    [shared[1]]: ["review_proposal"],
  });
  const { waits } = await lead.api.listIdeaWaits({ projectUuid });
  const entitiesOf = (items) => new Set(items.map(({ entityUuid }) => entityUuid));
  expect(entitiesOf(waits)).toEqual(entitiesOf((await lead.api.getInbox()).rows));
  const { uuid: elsewhere } = await lead.api.createProject({ name: "Other" });
  expect(await lead.api.listIdeaWaits({ projectUuid: elsewhere })).toEqual({ waits: [] });

  await lead.api.resolveElaboration({ ideaUuid: answered });
  await lead.api.answerElaboration({ ideaUuid: followedUp, answers: [{ questionId: "q", selectedOptionId: "a" }] });
  await lead.api.resumeTask({ taskUuid: stuck.taskUuids[0] });
  await lead.api.addComment({ targetType: "task", targetUuid: asking.taskUuids[0], content: "8080" });
  await world.verify(built.taskUuids[0]);
  await lead.api.approveProposal({ proposalUuid });
  expect(await waiting()).toEqual({});
});

test("work that Chorus is reviewing waits for nobody, until its reviewer goes away", async ({ world }) => {
  const [pm, reviewer] = [await world.agent("pm"), await world.agent("admin")];
  const { lead, projectUuid } = world;
  const { hostUuid } = await daemonOf(reviewer);
  const { taskUuids } = await world.approvedProposal(pm);
  await world.submit(pm, taskUuids[0]);
  const groups = async () => (await lead.api.getIdeaTracker({ projectUuid })).rows.map(({ group }) => group);

  expect((await lead.api.getInbox()).underWay).toBe(1);
  expect(await groups()).toEqual(["in_progress"]);
  await reviewer.api.removeHost({ hostUuid });
  expect(await groups()).toEqual(["human_conduct_required"]);
});

test("the groups are those of the whole project, whichever page is read", async ({ world }) => {
  const pm = await world.agent("pm");
  const { lead, projectUuid } = world;
  const { ideaUuid: oldest } = await world.pendingProposal(pm);
  const planned = await world.elaboratedIdea(pm);
  const open = [await world.idea(), await world.idea(), await world.idea()].reverse();
  const read = (input: object) => lead.api.getIdeaTracker({ projectUuid, pageSize: 2, ...input });
  const counts = { human_conduct_required: 1, in_progress: 1, todo: 3, done: 0, closed: 0 };
  const rows = (...uuids: string[]) => uuids.map((uuid) => ({ uuid }));

  expect(await read({ grouped: true })).toMatchObject({ total: 5, counts, rows: rows(oldest, planned) });
  expect(await read({ grouped: true, page: 3 })).toMatchObject({ total: 5, counts, rows: rows(open[2]) });
  expect(await read({})).toMatchObject({ total: 5, counts, rows: rows(open[0], open[1]) });
});
