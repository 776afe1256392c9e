import { fileURLToPath } from "node:url";
import manifest from "../../../package.json" with { type: "json" };

/** The major version inside the pinned PGlite. Raising it strands every existing data directory. */
export const POSTGRES_MAJOR = "19";

/** An empty cluster, made by the build, since `initdb` is slow and hungry. It lies beside this module or its bundle. */
export const TEMPLATE_FILE: string = fileURLToPath(
  new URL(`template-${manifest.dependencies["@electric-sql/pglite"]}.tgz`, import.meta.url),
);
