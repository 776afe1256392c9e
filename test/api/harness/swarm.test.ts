import { expect } from "vitest";
import { engine } from "../../support/database.ts";
import { test } from "../../support/world.ts";
import { runSwarm } from "./swarm.ts";

// On PostgreSQL it runs across two replicas, in test/system.
test.runIf(engine === "embedded")(
  "30 unreliable workers drain 300 tasks, with one holder at a time and no report lost or doubled",
  async ({ world, annotate }) => {
    const counts = await runSwarm({ send: world.send, lead: world.lead, endLease: world.lapse });

    await annotate(JSON.stringify(counts));
    for (const mishap of ["silent", "fenced", "retried", "failed"]) expect(counts[mishap], mishap).toBeGreaterThan(10);
  },
  600_000,
);
