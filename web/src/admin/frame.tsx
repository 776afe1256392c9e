import { Link, Outlet } from "@tanstack/react-router";
import { LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { hasCode } from "../api/client.ts";
import { showError } from "../api/hooks.ts";
import { post } from "../login/api.ts";
import { Logo } from "../shell/logo.tsx";
import { Button } from "../ui/button.tsx";
import { DialogHost } from "../ui/prompts.tsx";
import { Loaded, Loading } from "../ui/states.tsx";
import { useOverview } from "./api.ts";
import { useWords } from "./words.ts";

async function signOut(): Promise<void> {
  await post("signOutSuperAdmin", {});
  location.assign("/login/admin");
}

export function AdminFrame(): ReactNode {
  const t = useWords();
  const overview = useOverview();
  // The browser is on its way to the sign-in.
  if (hasCode(overview.error, "UNAUTHORIZED")) return <Loading />;
  return (
    <Loaded query={overview}>
      {() => (
        <div className="flex h-dvh flex-col">
          <header className="flex h-12 shrink-0 items-center justify-between border-b px-4 md:px-6">
            <Link to="/admin" className="flex items-center gap-2 rounded-md font-semibold text-base">
              <Logo className="size-5.5" />
              {t("title")}
            </Link>
            <Button variant="ghost" icon={LogOut} onClick={() => signOut().catch(showError)}>
              {t("signOut")}
            </Button>
          </header>
          <main className="flex min-h-0 flex-1 flex-col bg-surface">
            <Outlet />
          </main>
          <DialogHost />
        </div>
      )}
    </Loaded>
  );
}
