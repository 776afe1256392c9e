import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { buttonClass } from "../ui/button.tsx";
import { Section } from "../ui/page.tsx";
import { useWords } from "./words.ts";

export function SetupGuideSection(): ReactNode {
  const t = useWords();
  const link = (
    <Link to="/onboarding" className={buttonClass()}>
      {t("open")}
    </Link>
  );
  return <Section title={t("title")} description={t("hint")} actions={link} />;
}
