import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchDir } from "../../../test/support/scratch.ts";
import { writeFiles } from "../../../test/system/daemon/git.ts";
import { findToolchains } from "./toolchains.ts";

test("of a conda environment, a command sees the certificates and the C library, but no private key", () => {
  const home = scratchDir("home");
  const prefix = join(home, "miniforge");
  const files = ["bin/python3", "ssl/cert.pem", "ssl/private/key.pem", "x86_64-conda-linux-gnu/sysroot/crti.o"];
  writeFiles(prefix, Object.fromEntries(files.map((file) => [file, ""])));
  expect(findToolchains({ PATH: join(prefix, "bin") }, home, []).paths).toEqual(
    ["bin", "ssl/cert.pem", "x86_64-conda-linux-gnu"].map((path) => join(prefix, path)),
  );
});
