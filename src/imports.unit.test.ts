import { readdirSync, readFileSync } from "node:fs";
import { posix, resolve, sep } from "node:path";
import { expect, test } from "vitest";
import { groupBy } from "./contract/collections.ts";
import { findLoops } from "./contract/graph.ts";

const ROOT = resolve(import.meta.dirname, "..");

/** What each folder may import besides itself and `contract`. `src` stands for the few files directly in it. */
const MAY_IMPORT = {
  contract: [],
  src: [],
  db: ["src"],
  network: [],
  markdown: [],
  backlogs: ["markdown"],
  core: ["db", "markdown"],
  features: ["core", "db", "network", "src"],
  server: ["features", "core", "db", "skills", "src"],
  client: ["network", "src"],
  host: ["client"],
  daemon: ["host", "client", "network", "editing", "src"],
  plugins: ["host", "client"],
  web: ["markdown", "backlogs"],
  editing: [],
  skills: [],
  install: ["client", "editing", "src"],
  specs: ["client", "editing", "backlogs"],
  demo: ["daemon", "host", "client", "src"],
  init: ["daemon", "client", "network", "src"],
  cli: ["server", "db", "daemon", "demo", "init", "install", "specs", "backlogs", "client", "network", "src"],
};

/** These call the operations over HTTP, and take only their types from the server. */
const TYPED_CALLERS = ["web/src/api/types.ts", "src/demo/"];

const files = ["src", "plugins", "web/src"].flatMap((folder) =>
  readdirSync(resolve(ROOT, folder), { recursive: true })
    .map((file) => posix.join(folder, ...file.split(sep)))
    .filter((file) => /\.tsx?$/.test(file) && !file.endsWith(".test.ts")),
);

const IMPORT = /^(?:import|export) (type )?(?:[^;"]* from )?"(\.[^"]+\.tsx?)"|import\("(\.[^"]+\.tsx?)"\)/gm;

const imports = files.flatMap((from) =>
  [...readFileSync(resolve(ROOT, from), "utf8").matchAll(IMPORT)].map(([, typeOnly, target, lazyTarget]) => ({
    from,
    to: posix.join(posix.dirname(from), target ?? lazyTarget),
    typeOnly: Boolean(typeOnly),
  })),
);

function folderOf(file) {
  const [top, second, third] = file.split("/");
  return top === "src" && third ? second : top;
}

function loopsAmong(edges, nodeOf) {
  const own = [...groupBy(edges, ({ from }) => nodeOf(from))];
  expect(own.length).toBeGreaterThan(10);
  return findLoops(new Map(own.map(([node, outgoing]) => [node, outgoing.map(({ to }) => nodeOf(to))])));
}

test("each folder imports only what it may, so clients reach the server over HTTP alone", () => {
  expect(new Set(files.map(folderOf))).toEqual(new Set(Object.keys(MAY_IMPORT)));
  const forbidden = imports.filter(({ from, to, typeOnly }) => {
    if (typeOnly && folderOf(to) === "server" && TYPED_CALLERS.some((caller) => from.startsWith(caller))) return false;
    return ![folderOf(from), "contract", ...MAY_IMPORT[folderOf(from)]].includes(folderOf(to));
  });
  expect(forbidden).toEqual([]);
});

test("the contract loads no library and nothing of Node's, so a browser and a hook can both load it", () => {
  const sources = files.filter((file) => folderOf(file) === "contract");
  expect(sources.filter((file) => /from "[^.]/.test(readFileSync(resolve(ROOT, file), "utf8")))).toEqual([]);
});

test("features do not import each other in a circle", () => {
  const between = imports.filter(({ from, to }) => folderOf(from) === "features" && folderOf(to) === "features");
  expect(loopsAmong(between, (file) => file.split("/")[2])).toEqual([]);
});

test("files do not import each other in a circle, even lazily or for a type", () => {
  expect(loopsAmong(imports, (file) => file)).toEqual([]);
});

test("only dispatch names its own tables", () => {
  const table = /(?:From|Join|Into|Table)\("(?:jobs|wakes|turns|turn_\w+|conversations|hosts|wake_settings)\b/;
  const naming = files.filter((file) => table.test(readFileSync(resolve(ROOT, file), "utf8")));
  expect(naming.length).toBeGreaterThan(0);
  expect(naming.filter((file) => !file.startsWith("src/features/dispatch/"))).toEqual([]);
});
