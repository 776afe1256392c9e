import { useLocation, useParams, useRouter } from "@tanstack/react-router";
import { type ComponentProps, createContext, type MouseEvent, type ReactNode, use, useMemo } from "react";
import { useProjectUuid } from "../shell/project.ts";

interface Address {
  projectUuid?: string;
  openUuid?: string;
  /** The view and the filter, which a link keeps. */
  searchStr?: string;
}

const AddressContext = createContext<Address>({});

/** Reads the address once for all the links inside. The router's own Link does so for each row that scrolls in. */
export function TaskLinks({ children }: { children: ReactNode }): ReactNode {
  const projectUuid = useProjectUuid();
  const { taskUuid: openUuid } = useParams({ strict: false });
  const { searchStr } = useLocation();
  const address = useMemo(() => ({ projectUuid, openUuid, searchStr }), [projectUuid, openUuid, searchStr]);
  return <AddressContext value={address}>{children}</AddressContext>;
}

/** Opens the task's panel. */
export function TaskLink({ uuid, ...props }: { uuid: string } & ComponentProps<"a">): ReactNode {
  const { projectUuid, openUuid, searchStr } = use(AddressContext);
  const router = useRouter();
  const href = `/projects/${projectUuid}/tasks/${uuid}${searchStr}`;

  function follow(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    router.navigate({ href });
  }

  return <a href={href} aria-current={uuid === openUuid ? "page" : undefined} onClick={follow} {...props} />;
}
