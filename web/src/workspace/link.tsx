import { Link } from "@tanstack/react-router";
import type { ComponentProps, ReactNode } from "react";
import type { WorkspaceSearch } from "./address.ts";

interface WorkspaceLinkProps extends Pick<ComponentProps<"a">, "className" | "children" | "aria-label" | "title"> {
  show: WorkspaceSearch;
  /** Leaves no step behind for the Back button. */
  replace?: boolean;
}

/** Opens the workspace over the present page of a project. It is current while the address shows the same. */
export function WorkspaceLink({ show, ...props }: WorkspaceLinkProps): ReactNode {
  return <Link to="." search={(search) => ({ ...search, ...showing(show) })} preload={false} {...props} />;
}

/** With an empty argument, this closes the workspace. */
export function showing({ workspace, desk, conversation }: WorkspaceSearch): WorkspaceSearch {
  return { workspace, desk, conversation };
}
