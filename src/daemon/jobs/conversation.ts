import type { ConversationJob } from "../../contract/delivery.ts";
import type { TurnEnd } from "../../contract/host-protocol.ts";
import { isOneOf, TRIGGERS } from "../../contract/triggers.ts";
import { readBase } from "../checks/settings.ts";
import type { Intercept } from "../clients/relay.ts";
import type { Owner } from "../git/worktree.ts";
import { notingChanges, placeIn, runClient } from "./client.ts";
import { ideaBranchOf, notice, type Run } from "./job.ts";
import { requireTrustedSettings } from "./trusted-settings.ts";

/** A planner's files are kept on refs that are no branches, since only its spec files ever go anywhere. */
export const PLANS = "refs/chorus/plans/";
/** For each plan, a commit that says which of its files the idea branch has got. */
export const LANDED_PLANS = "refs/chorus/landed-plans/";

/** Its own files, on top of what has been built since its last turn if the two agree. */
async function caughtUp({ clone, job }: Run<ConversationJob>, trunk: string): Promise<string> {
  const { commits } = clone.repository;
  const [own, landed] = await Promise.all([PLANS, LANDED_PLANS].map((prefix) => commits.find(prefix + job.branch)));
  if (!own) return trunk;
  const { commit, conflicts } = await commits.join([own, landed ?? own, trunk], "Bring the plan up to date");
  return conflicts.length > 0 ? own : commit;
}

/** With what other clones have built, if the base and the remote allow. */
async function tipOf(run: Run<ConversationJob>, name: string): Promise<string | undefined> {
  const branch = ideaBranchOf(run, name, run.progress.signal);
  return readBase(run.clone.repository, run.job.base)
    .then((base) => branch.find({ base }))
    .catch(() => branch.find());
}

/** One turn of a conversation, which sees its idea's code as it stands. */
export async function runConversation(run: Run<ConversationJob>): Promise<TurnEnd> {
  const { seat, clone, job, turn, progress } = run;
  const { repository } = clone;
  // It must run even while the base is broken or missing, since a person may be asking about just that.
  const base = (await repository.findBase(job.base)) ?? (await (await repository.git()).text(["rev-parse", "HEAD"]));
  const trunk = (job.ideaBranch && (await tipOf(run, job.ideaBranch))) || base;
  const owner: Owner = {
    ref: PLANS + job.branch,
    title: turn.topic.title,
    author: seat.agentName,
    foundations: [trunk, base],
  };

  return clone.pools.plan.use(
    { commit: trunk, ref: owner.ref, mayReturn: () => true },
    progress.signal,
    async (slot, isFormer) => {
      const problem = await slot.save();
      await slot.moveIn(owner, problem ? undefined : await caughtUp(run, trunk));
      await requireTrustedSettings(run, slot, owner);
      const place = placeIn(clone, slot);
      notice(run, `Working in ${place.cwd}.`);
      // The proposal may be approved before this turn has ended.
      const intercept: Intercept = async ({ name }) => {
        if (isOneOf(TRIGGERS.proposalSubmitted, name))
          await slot.worktree.save(owner, slot.record.furnishing).catch(() => {});
        return undefined;
      };
      const about = [
        "You are in a git worktree of your own. Of the files that you write here, those under openspec/ and .chorus/specs/ reach the idea's branch when your proposal is approved, and no others.",
        problem?.message,
      ];
      return notingChanges(run, slot, owner, () =>
        runClient(run, { kind: "conversation", place, about, mayResume: isFormer, intercept }),
      ).finally(() => slot.save());
    },
  );
}
