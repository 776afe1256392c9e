import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { EventSourceParserStream } from "eventsource-parser/stream";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { runSwarm } from "../api/harness/swarm.ts";
import { LOGIN, personClient, type Send } from "../support/clients.ts";
import { startPostgres } from "../support/postgres.ts";
import { postgresBin, redisPath } from "../support/programs.ts";
import { startRedis } from "../support/redis.ts";
import { onPostgres } from "../support/server-process.ts";
import { started } from "./helpers.ts";

const PAUSE_MS = 100;

/** A load balancer and a patient client: takes replicas in turn, and repeats what met a dead one or a 503. */
function balancer(urls: string[]) {
  const seen = { requests: 0, unreachable: 0, statuses: new Set<number>() };
  const send: Send = async (path, init = {}) => {
    const headers = { "idempotency-key": randomUUID(), ...init.headers };
    for (let turn = seen.requests++; ; turn++) {
      try {
        const response = await fetch(urls[turn % urls.length] + path, { ...init, headers });
        const body = await response.arrayBuffer();
        seen.statuses.add(response.status);
        if (response.status !== 503) return new Response(body, response);
        await sleep(PAUSE_MS);
      } catch {
        seen.unreachable++;
      }
    }
  };
  return { send, seen };
}

async function* framesOf(url: string, cookie: string, signal: AbortSignal, lastEventId = "") {
  const response = await fetch(`${url}/api/events`, { headers: { cookie, "last-event-id": lastEventId }, signal });
  if (!response.ok) return;
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { id, data } of events) yield { id, ...JSON.parse(data) };
}

/** Follows the stream from its first event, and moves to the other replica after 50 changes or any failure. */
function roam(urls: string[], cookie: string) {
  const heard = { positions: [] as number[], resets: 0, moves: 0 };
  const ended = new AbortController();
  onTestFinished(() => ended.abort());
  void (async () => {
    for (let last = "0"; !ended.signal.aborted; heard.moves++) {
      try {
        for await (const { id, type } of framesOf(urls[heard.moves % urls.length], cookie, ended.signal, last)) {
          last = id ?? last;
          if (type === "reset") heard.resets++;
          if (type === "change" && heard.positions.push(Number(id)) % 50 === 0) break;
        }
      } catch {
        await sleep(PAUSE_MS);
      }
    }
  })();
  return heard;
}

describe.skipIf(!postgresBin || !redisPath)("two replicas", () => {
  // The broker carries only the stream's signals, so the races of a full swarm need to run with just one of them.
  test.for([
    { broker: "LISTEN/NOTIFY", tasks: 300 },
    { broker: "Redis", tasks: 100 },
  ])(
    "over $broker, the swarm and a roaming stream lose nothing while a replica is killed and the services restart",
    { timeout: 300_000 },
    async ({ broker, tasks }) => {
      const postgres = await startPostgres();
      onTestFinished(() => postgres.remove());
      const redis = broker === "Redis" ? await startRedis() : undefined;
      onTestFinished(async () => void (await redis?.stop()));
      const env = { DATABASE_URL: postgres.url, REDIS_URL: redis?.url, LOG_LEVEL: "warn" };
      const replicas = await Promise.all([started({ env }), started({ env })]);
      const urls = replicas.map(({ url }) => url);

      const pool = new pg.Pool({ connectionString: postgres.url, max: 2 }).on("error", () => {});
      onTestFinished(() => pool.end());
      const query = (text, values?) =>
        pool.query(text, values).then(
          ({ rows }) => rows,
          () => sleep(PAUSE_MS).then(() => query(text, values)),
        );
      /** Again and again, since a replica that starts grants every overdue lease a minute. */
      async function endLease(taskUuid: string) {
        const [{ since }] = await query(`select "assignedAt"::text as since from tasks where uuid = $1`, [taskUuid]);
        const backdate = `update tasks set "leaseEndsAt" = now() - interval '1 second'
                           where uuid = $1 and "assignedAt" = $2 and "leaseEndsAt" is not null returning 1`;
        while ((await query(backdate, [taskUuid, since])).length > 0) await sleep(2 * PAUSE_MS);
      }

      const { send, seen } = balancer(urls);
      const lead = await personClient(send, LOGIN.email, LOGIN.password);
      const heard = roam(urls, lead.cookie);

      const afterRequests = (count: number) =>
        expect.poll(() => seen.requests, { timeout: 200_000, interval: 20 }).toBeGreaterThan(count);
      const faults = [
        afterRequests(tasks).then(() => replicas[0].kill().then(() => started(replicas[0].restart()))),
        afterRequests(2 * tasks).then(() => redis?.stop().then(() => afterRequests(3 * tasks).then(redis.start))),
        afterRequests(4 * tasks).then(async () => {
          await postgres.stop();
          await expect.poll(() => seen.statuses).toContain(503);
          await postgres.start();
        }),
      ];
      const [outcome] = await Promise.all([runSwarm({ send, lead, endLease, tasks }), ...faults]);

      expect(outcome.silent).toBeGreaterThan(tasks / 10);
      expect(seen.unreachable).toBeGreaterThan(0);
      expect([...seen.statuses].filter((status) => status >= 500)).toEqual([503]);
      const stored = await query(
        `select position::int from events where payload->>'type' = 'change' order by position`,
      );
      await expect.poll(() => heard.positions.length).toBeGreaterThanOrEqual(stored.length);
      expect(heard.positions).toEqual(stored.map(({ position }) => position));
      expect(heard.resets).toBe(0);
      expect(heard.moves).toBeGreaterThan(tasks / 15);
    },
  );

  test("a change crosses over Redis, and one made while Redis was away follows when it is back", async () => {
    const redis = await startRedis();
    onTestFinished(async () => void (await redis.stop()));
    const env = { ...(await onPostgres()), REDIS_URL: redis.url };
    const [writer, reader] = await Promise.all([started({ env }), started({ env })]);
    const lead = await personClient(balancer([writer.url]).send, LOGIN.email, LOGIN.password);
    const ended = new AbortController();
    onTestFinished(() => ended.abort());
    const frames = framesOf(reader.url, lead.cookie, ended.signal);
    const next = async () => (await frames.next()).value;
    expect(await next()).toMatchObject({ type: "ready" });

    // Without a signal, a stream's next frame would be the ping of its keep-alive.
    const first = await lead.api.createProject({ name: "Redis is up" });
    expect(await next()).toMatchObject({ type: "change", entityUuid: first.uuid });
    await redis.stop();
    const second = await lead.api.createProject({ name: "Redis is away" });
    await redis.start();
    expect(await next()).toMatchObject({ type: "change", entityUuid: second.uuid });

    expect(writer.output()).toMatch(/Redis +redis:\/\/\*\*\*@127/);
    expect(writer.output()).not.toContain(redis.password);
  });
});
