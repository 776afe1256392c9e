const DIFF_BYTES = 1024 * 1024;

/** A diff that a round can hold: whole files while they fit, and for each of the others a line that says so. */
export function fitDiff(diff: string, branch: string): string {
  if (Buffer.byteLength(diff) <= DIFF_BYTES) return diff;
  let room = DIFF_BYTES - 1000;
  const files = diff.split(/^(?=diff --git )/m).map((patch) => ({
    patch,
    bytes: Buffer.byteLength(patch),
    stub: `${patch.slice(0, patch.indexOf("\n"))}\nToo large to show here. Read it on the branch ${branch}.\n`,
    shown: "",
  }));
  // Every file is named before any is shown, and the small ones are shown first, so a lock file hides no source.
  for (const file of files) {
    if (Buffer.byteLength(file.stub) > room) break;
    room -= Buffer.byteLength(file.stub);
    file.shown = file.stub;
  }
  for (const file of files.toSorted((a, b) => a.bytes - b.bytes)) {
    const cost = file.bytes - Buffer.byteLength(file.shown);
    if (cost > room) continue;
    room -= cost;
    file.shown = file.patch;
  }
  const unnamed = files.filter(({ shown }) => !shown).length;
  return (
    files.map(({ shown }) => shown).join("") + (unnamed ? `${unnamed} more files are on the branch ${branch}.\n` : "")
  );
}
