import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchDir } from "../../test/support/scratch.ts";
import { resolveConnection } from "./connection.ts";

const A = "https://a.test";
const B = "https://b.test";
const builder = { name: "Builder", uuid: "uuid-1", url: A, key: "cho_builder" };
const planner = { name: "Planner", uuid: "uuid-2", url: A, key: "cho_planner" };
const namesake = { name: "Builder", uuid: "uuid-3", url: B, key: "cho_namesake" };

function resolve(agents: object[], flags: object, env = {}) {
  const path = join(scratchDir("config"), "config.json");
  writeFileSync(path, JSON.stringify({ agents }));
  const { url, key } = resolveConnection(flags, env, path);
  return [url, key];
}

test("flags beat variables, which beat the saved agent", () => {
  const env = { CHORUS_URL: B, CHORUS_API_KEY: "cho_env", CHORUS_AGENT_PROFILE: "Builder" };
  const saved = [builder, planner];

  expect(resolve([builder], {}, { CHORUS_URL: "", CHORUS_API_KEY: " " })).toEqual([A, builder.key]);
  expect(resolve(saved, {}, { CHORUS_AGENT_PROFILE: "planner" })).toEqual([A, planner.key]);
  expect(resolve(saved, {}, env)).toEqual([B, "cho_env"]);
  expect(resolve(saved, { apiKey: "cho_flag" }, env)).toEqual([B, "cho_flag"]);
  expect(resolve(saved, { url: `${A}/api/mcp` }, env)).toEqual([A, "cho_env"]);
  expect(resolve(saved, { agent: "UUID-2" }, env)).toEqual([A, planner.key]);
});

test("a saved key goes to no other server than its own", () => {
  expect(() => resolve([builder], { url: B })).toThrow(/No agent is saved for https:\/\/b\.test/);
  expect(() => resolve([builder], {}, { CHORUS_URL: "http://a.test" })).toThrow(/No agent is saved for/);
  expect(() => resolve([planner, namesake], { url: B, agent: "Planner" })).toThrow(/No saved agent/);
  expect(resolve([planner, namesake], { url: "HTTPS://B.test:443/" })).toEqual([B, namesake.key]);
  expect(resolve([planner, namesake], { apiKey: namesake.key })).toEqual([B, namesake.key]);
});

test("a session of the daemon's gets no saved key", () => {
  const env = { CHORUS_DAEMON_BUILDS: "1", CHORUS_URL: A, CHORUS_API_KEY: "cho_job" };
  expect(resolve([builder], {}, env)).toEqual([A, "cho_job"]);
  expect(() => resolve([builder], { agent: "Builder" }, env)).toThrow(/no saved key is used/);
  expect(() => resolve([builder], {}, { ...env, CHORUS_API_KEY: "" })).toThrow(/no saved key is used/);
});

test("ambiguity is an error that lists the choices, and no error holds a key", () => {
  const all = [builder, planner, namesake];
  const withoutKeys = (words: string) => new RegExp(`^(?!.*cho_).*${words}`, "s");

  expect(() => resolve(all, {})).toThrow(withoutKeys("--agent.*uuid-1.*uuid-2.*uuid-3"));
  expect(() => resolve(all, { agent: "builder" })).toThrow(withoutKeys("Give the uuid.*uuid-1.*uuid-3"));
  expect(() => resolve(all, { apiKey: "cho_new" })).toThrow(withoutKeys("URL is missing"));
  expect(() => resolve(all, { url: "cho_misplaced" })).toThrow(withoutKeys("must start with http"));
  expect(() => resolve(all, { agent: "cho_misplaced" })).toThrow(withoutKeys("No saved agent"));
  expect(() => resolve([], {})).toThrow(/chorus login/);
});
