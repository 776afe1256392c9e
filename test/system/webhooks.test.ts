import pg from "pg";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { agentClient, sendTo, signIn } from "../support/clients.ts";
import { postgresBin } from "../support/programs.ts";
import { answerWith, hang, startReceiver } from "../support/receiver.ts";
import { onPostgres } from "../support/server-process.ts";
import { createAgentKey, started } from "./helpers.ts";

test.skipIf(!postgresBin)(
  "a receiver gets each item once across a 503, a killed server and a hang, signed as a public verifier expects",
  async () => {
    const [troubled, healthy] = [await startReceiver(), await startReceiver()];
    const { DATABASE_URL } = await onPostgres();
    const publicUrl = "https://chorus.example.test";
    const first = await started({
      env: { DATABASE_URL, CHORUS_WEBHOOK_ALLOW: "LocalHost, 127.0.0.1", CHORUS_PUBLIC_URL: publicUrl },
    });
    const db = new pg.Client(DATABASE_URL);
    await db.connect();
    onTestFinished(async () => void (await Promise.all([db.end(), troubled.close(), healthy.close()])));

    const lead = await signIn(first.url);
    const { api: agent } = agentClient(sendTo(first.url), { uuid: "", name: "", key: await createAgentKey(lead) });
    const { uuid: projectUuid } = await lead.api.createProject({ name: "Shop" });
    const { uuid: webhookUuid, secret } = await lead.api.createWebhook({ url: troubled.url, format: "standard" });
    await lead.api.createWebhook({ url: healthy.url, format: "standard" });

    async function submit(title: string) {
      const tasks = [{ title, acceptanceCriteriaItems: [{ description: "It works" }] }];
      const [{ uuid: taskUuid }] = (await lead.api.createTasks({ projectUuid, tasks })).tasks;
      await agent.claimTask({ taskUuid });
      await agent.updateTask({ taskUuid, status: "in_progress" });
      await agent.submitTask({ taskUuid });
      return taskUuid;
    }

    /** Skips the wait for items to settle and the back-off, until the receiver has had this many requests. */
    const until = ({ requests }, count: number) =>
      expect
        .poll(async () => {
          await db.query(`update webhook_sightings set "seenAt" = now() - interval '6 s' where not "isTold"`);
          await db.query(`update webhook_deliveries set "nextTryAt" = now() where "nextTryAt" > now()`);
          return requests.length;
        })
        .toBeGreaterThanOrEqual(count);

    troubled.replies.push(answerWith(503), hang, hang);
    const before = await submit("Before the kill 退款");
    await until(troubled, 2);
    const lastOf = async () => (await lead.api.listWebhooks()).rows.map(({ lastDelivery }) => lastDelivery?.status);
    await expect.poll(lastOf).toEqual(["pending", "delivered"]);
    await first.kill();
    await db.query(`update webhooks set "heldUntil" = now()`);
    const second = await started(first.restart());
    await until(troubled, 3);

    const after = await submit("After the kill");
    await until(healthy, 2);
    await until(troubled, 5);
    const log = async () => (await lead.api.listWebhookDeliveries({ webhookUuid })).rows;
    await expect.poll(log).toMatchObject([
      { status: "delivered", tries: 1 },
      { status: "delivered", tries: 4 },
    ]);

    const linksIn = ({ data }) => data.items.map(({ url }) => url);
    const links = [[`${publicUrl}/inbox/${before}`], [`${publicUrl}/inbox/${after}`]];
    const events = troubled.requests.map(({ body, headers }) => new Webhook(secret).verify(body, headers));
    expect(events.slice(3).map(linksIn).sort()).toEqual(links.toSorted());
    expect(new Set(troubled.requests.map(({ headers, body }) => headers["webhook-id"] + body)).size).toBe(2);
    expect(healthy.requests.map(({ body }) => linksIn(JSON.parse(body)))).toEqual(links);
    expect(() => new Webhook(secret).verify(healthy.requests[0].body, healthy.requests[0].headers)).toThrow();

    // A stop that waited for this request would pass its time limit, and exit with 1.
    troubled.replies.push(hang);
    await lead.api.testWebhook({ webhookUuid });
    await until(troubled, 6);
    expect((await second.stop()).code).toBe(0);
    const output = first.output() + second.output();
    expect(output).toMatch(/"httpStatus":503.*"problem":"timeout"/s);
    for (const hidden of [secret, "secret-part", "own words"]) expect(output).not.toContain(hidden);
  },
);
