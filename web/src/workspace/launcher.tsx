import { useNavigate, useSearch } from "@tanstack/react-router";
import { lazy, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Layer } from "../shell/layer.tsx";
import { useHotkey } from "../ui/keyboard.tsx";
import { Loading } from "../ui/states.tsx";
import type { WorkspaceSearch } from "./address.ts";
import { showing } from "./link.tsx";

export const WORKSPACE_KEYS = "w";

const Workspace = lazy(async () => ({ default: (await import("./workspace.tsx")).Workspace }));

/** The workspace of a project, while the address asks for it, and the key that opens it. */
export function WorkspaceLauncher(): ReactNode {
  const { t } = useTranslation("shell");
  const navigate = useNavigate();
  const address = useSearch({ from: "/app/projects/$projectUuid" });
  const show = (next: WorkspaceSearch, replace = false): Promise<void> =>
    navigate({ to: ".", search: (search) => ({ ...search, ...showing(next) }), replace });
  useHotkey(WORKSPACE_KEYS, ({ repeat }) => repeat || show({ workspace: "room" }));

  return (
    address.workspace && (
      <Layer
        title={t("workspace")}
        onClose={() => show({})}
        fallback={<Loading />}
        overlayClass="bg-black/45"
        className="inset-0 m-auto max-h-240 max-w-400 bg-surface max-md:rounded-none max-md:border-0 md:inset-5"
      >
        <Workspace address={address} onShow={(next) => show(next, true)} />
      </Layer>
    )
  );
}
