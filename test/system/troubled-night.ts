import { createTeam } from "../clients/support/team.ts";
import { mention } from "../support/world.ts";
import type { Run } from "./daemon/machine.ts";
import { contextOf, finish, giveVerdict, openShop } from "./daemon/shop.ts";

/** A night of 40 tasks in which nobody steps in. It has a usage limit, a crash, a question and a loop. */

const REPOSITORY = { "chorus.yaml": "checks:\n  test: test -d src\n", "src/start": "" };

/** For each idea its layers of tasks. A task depends on the one above it, or else on the last of that layer. */
const IDEAS = {
  "Export orders as a spreadsheet": [
    ["Query orders by date", "Write CSV rows", "Write XLSX sheets", "Add an exports table"],
    ["Stream large exports", "Escape formulas in cells", "Format money by locale", "Expire old exports"],
    ["Add the export button", "Mail a link when it is ready", "Limit exports for each account", "Document exports"],
  ],
  "Refunds from the order page": [
    ["Add a refunds table", "Model partial amounts", "Choose where a refund goes"],
    ["List an order's refunds", "Refund tax in proportion", "Call the payment provider"],
    ["Show refunds on the invoice", "Restock refunded items", "Mail the buyer a receipt"],
    ["Add refunds to the ledger", "Audit who refunded"],
  ],
  "Saved cards at checkout": [
    ["Store card tokens", "Add a consent box", "Detect the card's brand"],
    ["Pay with a saved card", "Remove a saved card", "Warn of an expiring card"],
    ["Ask again after a decline", "Choose a default card", "Document saved cards"],
  ],
  "Faster product search": [
    ["Index product names", "Cache popular queries", "Measure search time", "Normalise accents"],
    ["Rank by sales", "Drop the cache on an edit", "Alert on slow searches", "Suggest as you type"],
  ],
};

export const TROUBLE = {
  crashes: "Write XLSX sheets",
  asks: "Choose where a refund goes",
  question: "Should a refund go back to the card, or become store credit? The design mentions both.",
  behindQuestion: ["Call the payment provider", "Mail the buyer a receipt"],
  loopsOn: "Gift cards",
};

/** What a job of Claude Code's says that it has cost. Codex reports only tokens. */
const USD = { build: 1.37, review: 0.29, conversation: 0.11 };
const LIMIT = { atBuild: 9, seconds: 3 };

function graphOf(layers: string[][]): Record<string, string[]> {
  const after = (depth: number, column: number) =>
    depth === 0 ? [] : [layers[depth - 1][column] ?? layers[depth - 1].at(-1)];
  return Object.fromEntries(layers.flatMap((layer, depth) => layer.map((title, n) => [title, after(depth, n)])));
}

/** Resolves once the person has pressed Start Development on each idea, and has gone. */
export async function startTroubledNight(server: { url: string }) {
  const team = await createTeam(server);
  const { api } = team.lead;
  const shop = await openShop(team, REPOSITORY);
  const { agent: builder, machine, projectUuid } = shop;
  const planner = await team.agent("pm", "planner");
  const ideas = [];
  for (const [title, layers] of Object.entries(IDEAS))
    ideas.push({ title, ...(await shop.idea(title, graphOf(layers))) });
  const { uuid: loopUuid } = await api.createIdea({ projectUuid, title: TROUBLE.loopsOn });
  const comment = (to: typeof builder) => ({
    targetType: "idea",
    targetUuid: loopUuid,
    content: `${mention(to)} What do you think?`,
  });

  const spent = { usd: 0 };
  let [builds, hasCrashed] = [0, false];
  async function play(run: Run) {
    const kind = run.env.CHORUS_JOB ?? "conversation";
    const isPlanner = run.args[0] === "exec";
    const task = kind === "build" && contextOf(run).task;
    if (task.title === TROUBLE.crashes && !hasCrashed) {
      hasCrashed = true;
      return void process.kill(run.pid, "SIGKILL");
    }
    if (!isPlanner) {
      spent.usd += USD[kind];
      await run.spend(USD[kind]);
    }
    if (task && !isPlanner && ++builds === LIMIT.atBuild) return run.limit(LIMIT.seconds);
    if (kind === "review") await giveVerdict(run);
    else if (!task) await run.call("chorus_add_comment", comment(isPlanner ? builder : planner));
    else if (task.title !== TROUBLE.asks) await finish(run, { [`src/${task.title}`]: task.title });
    else await run.call("chorus_ask", { taskUuid: task.uuid, question: TROUBLE.question, options: ["Card", "Credit"] });
    run.end();
  }
  machine.onRun = (run) => play(run).catch((error) => run.end(String(error)));

  const env = { PATH: `${machine.bin}:/usr/bin:/bin` };
  const daemons = [
    shop.daemon({ env, args: ["--workers", "5"] }),
    shop.daemon({ env, as: planner, args: ["--workers", "2", "--backend", "codex"] }),
  ];
  for (const daemon of daemons) await daemon.printed(/ online /);
  for (const idea of ideas) await idea.start();
  await api.addComment(comment(planner));
  return { api, shop, ideas, daemons, spent };
}
