import { expect, onTestFailed, onTestFinished, test } from "vitest";
import { createTeam } from "../clients/support/team.ts";
import { bubblewrapPath, gitPath } from "../support/programs.ts";
import { onPostgres, startChorus } from "../support/server-process.ts";
import { createHome } from "./commands.ts";
import { QUICKLY } from "./daemon/machine.ts";
import { openShop } from "./daemon/shop.ts";

/** A line of Beads. `links` gives the type of its link to each other item. */
function bead(id: string, title: string, links: Record<string, string> = {}, status = "open"): string {
  const dependencies = Object.entries(links).map(([other, type]) => ({ issue_id: id, depends_on_id: other, type }));
  return JSON.stringify({ id, title, status, dependencies });
}

const BACKLOG = [
  bead("s-price", "Set the price", {}, "closed"),
  bead("s-totals", "Totals"),
  bead("s-tax", "Add tax", { "s-totals": "parent-child", "s-price": "blocks" }),
  bead("s-gross", "Show the gross price", { "s-totals": "parent-child", "s-tax": "blocks" }),
  bead("s-coupons", "Coupons"),
];

const tested = (name: string, code: string, value: number) => ({
  [`${name}.js`]: `module.exports = ${code};\n`,
  [`test/${name}.js`]: `require("same")(require("../${name}.js"), ${value});\n`,
});

test.skipIf(!gitPath || !bubblewrapPath)(
  "an imported backlog is built and shipped, first a selection of it and then by autoBuild",
  async () => {
    const server = await startChorus({ env: await onPostgres() });
    onTestFinished(() => server.stop());
    const team = await createTeam(server);
    const { api } = team.lead;
    const shop = await openShop(team);
    const { projectUuid } = shop;
    const daemon = shop.daemon();
    onTestFailed(() => console.error(daemon.output()));
    await daemon.printed(/ online /);
    const home = createHome({ CHORUS_URL: server.url, CHORUS_API_KEY: shop.agent.key });

    async function bring(lines: string[], isBuiltAtOnce = false) {
      home.write("issues.jsonl", lines.join("\n"));
      const { code, stdout, stderr } = await home.chorus(["import", "issues.jsonl", "--project", projectUuid]);
      expect([code, stdout.includes("has autoBuild on")], stderr).toEqual([0, isBuiltAtOnce]);
      const { rows } = await api.listTasks({ projectUuid });
      return Object.fromEntries(rows.map(({ title, uuid }) => [title, uuid]));
    }
    async function ship(lastTaskUuid: string) {
      await shop.until(lastTaskUuid);
      const delivery = () => api.getProjectDelivery({ projectUuid });
      await expect.poll(delivery, QUICKLY).toMatchObject({ state: "ready" });
      expect(await shop.inbox()).toMatchObject([{ kind: "ready_to_ship" }]);
      const { tasks } = await api.getProjectShipment({ projectUuid });
      await api.shipProject({ projectUuid, how: "merge", head: (await delivery()).head });
      await expect.poll(delivery, QUICKLY).toMatchObject({ state: "shipped" });
      return tasks.map(({ title }) => title).sort();
    }

    const tasks = await bring(BACKLOG);
    expect([await shop.inbox(), (await api.getMorningReport()).hasNews]).toEqual([[], false]);
    const press = await api.startTaskDevelopment({ projectUuid, taskUuids: [tasks.Totals] });
    expect(press).toMatchObject({ tasks: 3, stops: [] });
    await shop.build("Add tax", tested("tax", 'require("./price.js") / 5', 2));
    await shop.build("Show the gross price", tested("gross", 'require("./price.js") + require("./tax.js")', 12));
    await shop.build("Totals");
    expect(await ship(tasks.Totals)).toEqual(["Add tax", "Show the gross price", "Totals"]);
    expect([(await api.getMorningReport()).merged.tasks, (await shop.read(tasks.Coupons)).status]).toEqual([3, "open"]);

    await api.updateProject({ projectUuid, policy: { autoBuild: true } });
    await shop.build("Coupons", tested("coupon", 'require("./gross.js") - 2', 10));
    await shop.until(tasks.Coupons);
    const more = await bring([...BACKLOG, bead("s-refunds", "Refunds", { "s-gross": "blocks" })], true);
    await shop.build("Refunds", tested("refund", '-require("./gross.js")', -12));
    expect(await ship(more.Refunds)).toEqual(["Coupons", "Refunds"]);
    expect(shop.filesOn("main")).toEqual(expect.arrayContaining(["tax.js", "gross.js", "coupon.js", "refund.js"]));
  },
);
