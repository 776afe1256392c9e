import { build } from "../../scripts/bundle.ts";

export default async function setup() {
  if (!process.env.CHORUS_TEST_DIST) await build({ web: false });
}
