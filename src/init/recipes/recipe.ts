/** One folder of a commit. Paths are relative to it. */
export interface Folder {
  paths: readonly string[];
  /** Empty for a file that is not there. */
  read(path: string): Promise<string>;
}

/** How to install and test a project of one kind. */
export interface Recipe {
  /** Such as "npm" or "cargo". It tells apart two checks of one name. */
  tool: string;
  setup?: string;
  checks: Record<string, string>;
  /** What was passed over, and why. */
  remarks?: string[];
}

/** Undefined if the folder holds no project of its kind. */
export type RecipeFinder = (folder: Folder) => Promise<Recipe | undefined>;

/** A name from a manifest that no shell reads as anything else, and no program as an option. */
export function isPlain(name: string): boolean {
  return /^\w[\w.:/-]*$/.test(name);
}
