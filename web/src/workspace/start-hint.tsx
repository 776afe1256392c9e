import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { CopyBox } from "../onboarding/copy-box.tsx";
import { Empty } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import { useWords } from "./words.ts";

export function StartHint({ className }: { className?: string }): ReactNode {
  const t = useWords();
  return (
    <div className={cn("mx-auto w-full max-w-md px-4 pb-8", className)}>
      <Empty icon={Unplug} title={t("start.title")} hint={t("start.hint")} className="px-0 pt-8 pb-5" />
      <CopyBox
        label={t("start.label")}
        copyLabel={t("start.copy")}
        hint={t("start.key")}
        text={`chorus init --url ${location.origin}\nchorus daemon`}
      />
    </div>
  );
}
