const LINE_END = /\r\n?|\n/g;

/** A text field holds `\n` alone, whatever it is given. */
export function withPlainLineEnds(text: string): string {
  return text.replace(LINE_END, "\n");
}

/** Gives an edit of `original` its line ends back. Those that the edit did not touch stay, and new ones are like its first. */
export function restoreLineEnds(original: string, edited: string): string {
  if (!original.includes("\r")) return edited;
  const ends: string[] = original.match(LINE_END) ?? [];
  const [before, after] = [original.split(LINE_END), edited.split("\n")];
  const firstChange = after.findIndex((line, index) => line !== before[index]);
  const added = after.length - before.length;

  return after.reduce((text, line, next) => {
    const index = next - 1;
    const isBeforeChange = firstChange < 0 || index < firstChange;
    const isNew = !isBeforeChange && index < firstChange + added;
    const end = (isNew ? undefined : ends[isBeforeChange ? index : index - added]) ?? ends[0];
    // A lone CR and the LF of an empty line would read as one line end.
    return text + (end === "\n" && after[index] === "" && text.endsWith("\r") ? "\r" : end) + line;
  });
}
