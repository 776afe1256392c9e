import { Link } from "@tanstack/react-router";
import type { ComponentProps, ReactNode } from "react";
import type { TargetType } from "../../../src/contract/vocabulary.ts";

const PAGES: Record<TargetType, string> = {
  idea: "dashboard",
  proposal: "proposals",
  task: "tasks",
  document: "documents",
};

export function entityPath(type: TargetType, uuid: string, projectUuid: string): string {
  return `/projects/${projectUuid}/${PAGES[type]}/${uuid}`;
}

interface EntityLinkProps {
  type: TargetType;
  uuid: string;
  projectUuid: string;
  className?: string;
  children: ReactNode;
}

export function EntityLink({ type, uuid, projectUuid, ...props }: EntityLinkProps): ReactNode {
  return <Link to={entityPath(type, uuid, projectUuid)} {...props} />;
}

export function isSafeAddress(href: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(href);
}

/** For an address that someone else wrote. Any but a web or mail address stays plain text. */
export function ExternalLink({ href = "", className = "link", children, ...props }: ComponentProps<"a">): ReactNode {
  if (!isSafeAddress(href)) return <span>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer" className={className} {...props}>
      {children}
    </a>
  );
}
