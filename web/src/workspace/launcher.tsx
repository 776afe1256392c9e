import { useNavigate, useSearch } from "@tanstack/react-router";
import { Bot } from "lucide-react";
import { lazy, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Layer } from "../shell/layer.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { Loading } from "../ui/states.tsx";
import type { WorkspaceSearch } from "./address.ts";
import { showing } from "./link.tsx";

const Workspace = lazy(async () => ({ default: (await import("./workspace.tsx")).Workspace }));

/** The corner button of a project, and the workspace while the address asks for it. */
export function WorkspaceLauncher(): ReactNode {
  const { t } = useTranslation("shell");
  const navigate = useNavigate();
  const address = useSearch({ from: "/app/projects/$projectUuid" });
  const show = (next: WorkspaceSearch, replace = false): Promise<void> =>
    navigate({ to: ".", search: (search) => ({ ...search, ...showing(next) }), replace });
  const open = (): Promise<void> => show({ workspace: "room" });

  return (
    <>
      <KeyedButton
        icon={Bot}
        keys="w"
        aria-haspopup="dialog"
        onPress={open}
        className="absolute right-4 bottom-4 z-20 h-9 rounded-full px-3.5 shadow-float max-md:w-9 max-md:px-0"
      >
        <span className="max-md:sr-only">{t("workspace")}</span>
      </KeyedButton>
      {address.workspace && (
        <Layer
          title={t("workspace")}
          onClose={() => show({})}
          fallback={<Loading />}
          overlayClass="bg-black/45"
          className="inset-0 m-auto max-h-240 max-w-400 bg-surface max-md:rounded-none max-md:border-0 md:inset-5"
        >
          <Workspace address={address} onShow={(next) => show(next, true)} />
        </Layer>
      )}
    </>
  );
}
