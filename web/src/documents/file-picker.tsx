import { FileCheck, Upload } from "lucide-react";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { useField } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";
import { MARKDOWN_EXTENSIONS, type MarkdownFile, readMarkdownFile } from "./markdown-file.ts";
import { useWords } from "./words.ts";

/** Goes inside a Field. It hands on the files that it could read, and says what is wrong with each other one. */
export function FilePicker({
  multiple,
  onRead,
}: {
  multiple?: boolean;
  onRead(files: MarkdownFile[]): void;
}): ReactNode {
  const t = useWords();
  const [chosenName, setChosenName] = useState<string>();
  const [problems, setProblems] = useState<string[]>([]);

  async function read({ target }: ChangeEvent<HTMLInputElement>): Promise<void> {
    const files = [...(target.files ?? [])];
    // Otherwise choosing the same file again, once it is mended, is no change.
    target.value = "";
    const results = await Promise.allSettled(files.map(readMarkdownFile));
    const readable = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
    setProblems(results.flatMap((result) => (result.status === "rejected" ? result.reason.message : [])));
    if (readable.length === 0) return;
    if (!multiple) setChosenName(files[0]?.name);
    onRead(readable);
  }

  return (
    <>
      <div className="relative flex h-14 items-center justify-center gap-2 rounded-md border border-line-strong border-dashed px-3 text-muted outline-accent hover:bg-subtle has-focus-visible:outline-2">
        {chosenName ? <FileCheck className="text-green" /> : <Upload />}
        <span className="truncate">{chosenName ?? t(multiple ? "file.chooseMany" : "file.choose")}</span>
        <input
          {...useField()}
          type="file"
          accept={MARKDOWN_EXTENSIONS.join()}
          multiple={multiple}
          onChange={read}
          className="absolute inset-0 size-full cursor-pointer opacity-0"
        />
      </div>
      {problems.map((problem) => (
        <Notice key={problem} tone="red" role="alert">
          {problem}
        </Notice>
      ))}
    </>
  );
}
