import type { Folder, Recipe } from "./recipe.ts";

// Checks have no network, so setup fetches all that they compile.

export async function cargoRecipe({ paths, read }: Folder): Promise<Recipe | undefined> {
  if (!paths.includes("Cargo.toml")) return undefined;
  const isWorkspace = /^\[workspace\b/m.test(await read("Cargo.toml"));
  return {
    tool: "cargo",
    setup: paths.includes("Cargo.lock") ? "cargo fetch --locked" : "cargo fetch",
    checks: { test: isWorkspace ? "cargo test --workspace --offline" : "cargo test --offline" },
  };
}

export async function goRecipe({ paths }: Folder): Promise<Recipe | undefined> {
  if (!paths.includes("go.mod")) return undefined;
  const setup = paths.includes("vendor/modules.txt") ? undefined : "go mod download";
  return { tool: "go", setup, checks: { test: "go test ./..." } };
}

export async function makeRecipe({ paths, read }: Folder): Promise<Recipe | undefined> {
  const file = ["GNUmakefile", "makefile", "Makefile"].find((name) => paths.includes(name));
  const rules = file ? [...(await read(file)).matchAll(/^([\w ./-]+):(?!:?=)/gm)] : [];
  const targets = rules.flatMap(([, names = ""]) => names.split(" "));
  const target = ["test", "check", "tests"].find((name) => targets.includes(name));
  return target ? { tool: "make", checks: { test: `make ${target}` } } : undefined;
}
