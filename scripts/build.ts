// npm run build [-- --out <folder>] [-- --skip-web]
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { build } from "./bundle.ts";

const { values } = parseArgs({ options: { out: { type: "string" }, "skip-web": { type: "boolean" } } });

await build({ outDir: values.out && resolve(values.out), web: !values["skip-web"] });
