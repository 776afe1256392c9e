import { useMutation, useQuery } from "@tanstack/react-query";
import { Navigate, useSearch } from "@tanstack/react-router";
import { ChevronRight, LoaderCircle } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Answer } from "../api/types.ts";
import { ProjectMark } from "../shared/project-mark.tsx";
import { Failure, Notice } from "../ui/notice.tsx";
import { Loaded } from "../ui/states.tsx";
import { post } from "./api.ts";
import { BackToLogin, Frame, useEnter } from "./parts.tsx";
import { passwordChoice } from "./password-choice.ts";
import { leaveForSso } from "./sso.ts";
import { useWords } from "./words.ts";

export function PickerScreen(): ReactNode {
  const { email, next } = useSearch({ from: "/login/pick-workspace" });
  return email ? <SsoPicker email={email} next={next} /> : <PasswordPicker next={next} />;
}

function SsoPicker({ email, next }: { email: string; next: string | undefined }): ReactNode {
  const t = useWords();
  const found = useQuery({
    queryKey: ["findWorkspaces", { email }],
    queryFn: () => post("findWorkspaces", { email }),
    gcTime: 0,
  });
  const pick = (companyUuid: string): Promise<void> => leaveForSso({ companyUuid, email }, next ?? "/");
  return (
    <Frame heading={t("picker.heading")} hint={email}>
      <Loaded query={found}>
        {({ workspaces }) =>
          workspaces.length > 0 ? <Choices workspaces={workspaces} onPick={pick} /> : <Notice>{t("sso.none")}</Notice>
        }
      </Loaded>
      <BackToLogin next={next} />
    </Frame>
  );
}

function PasswordPicker({ next }: { next: string | undefined }): ReactNode {
  const t = useWords();
  const enter = useEnter();
  const [choice] = useState(passwordChoice.pending);
  useEffect(() => {
    passwordChoice.pending = undefined;
  }, []);
  if (!choice) return <Navigate to="/login" search={{ next }} replace />;
  const { workspaces, ...login } = choice;

  async function pick(companyUuid: string): Promise<void> {
    await enter(await post("signIn", { ...login, companyUuid }), next ?? "/");
  }

  return (
    <Frame heading={t("picker.heading")} hint={login.email}>
      <Choices workspaces={workspaces} onPick={pick} />
    </Frame>
  );
}

interface ChoicesProps {
  workspaces: Answer<"findWorkspaces">["workspaces"];
  onPick(companyUuid: string): Promise<void>;
}

function Choices({ workspaces, onPick }: ChoicesProps): ReactNode {
  const { mutate, isPending, variables: picked, error } = useMutation({ mutationFn: onPick });
  return (
    <>
      <ul className="card w-full divide-y overflow-hidden rounded-xl">
        {workspaces.map(({ uuid, name, issuerHost }) => (
          <li key={uuid}>
            <button
              type="button"
              onClick={() => isPending || mutate(uuid)}
              className="flex min-h-14 w-full items-center gap-3 px-4 py-2 text-left -outline-offset-2 hover:bg-subtle"
            >
              <ProjectMark name={name} className="size-7 text-sm" />
              <span className="flex min-w-0 flex-1 flex-col">
                <span className="truncate font-medium">{name}</span>
                {issuerHost && <span className="truncate text-muted text-xs">{issuerHost}</span>}
              </span>
              {isPending && picked === uuid ? (
                <LoaderCircle className="animate-spin text-muted" />
              ) : (
                <ChevronRight className="text-muted" />
              )}
            </button>
          </li>
        ))}
      </ul>
      <Failure error={error} className="w-full" />
    </>
  );
}
