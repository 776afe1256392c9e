/** What `chorus init`, the server and the page that approves a machine share. */
import { type Permission, type Preset, REVIEWER_PERMISSIONS } from "./permissions.ts";
import type { Policy } from "./vocabulary.ts";

/** The page of the web app that takes a terminal's code. */
export const APPROVAL_PAGE = "/approve";

export const SETUP_ROLES = ["builder", "reviewer"] as const;
export type SetupRole = (typeof SETUP_ROLES)[number];

/** A first agent works alone, so it takes ideas, and under Yolo approves its proposals. It leaves verifying to another. */
export const SETUP_GRANTS: Record<SetupRole, { roles: Preset[]; permissions: Permission[] }> = {
  builder: { roles: ["pm_agent"], permissions: ["proposal:admin"] },
  reviewer: { roles: [], permissions: REVIEWER_PERMISSIONS },
};

/** What a terminal asks for, and says of itself. The server can confirm none of it. */
export interface SetupRequest {
  machine: string;
  directory: string;
  /** The repository's remote, without credentials. */
  remote?: string;
  roles: SetupRole[];
}

export interface StartedSetup {
  /** For the person to type. It lets nobody collect the keys. */
  code: string;
  /** Collects the keys, and never leaves the terminal's process but for that. */
  token: string;
  expiresInSeconds: number;
}

export interface SetupKey {
  role: SetupRole;
  key: string;
}

export type SetupOutcome =
  | { state: "waiting" }
  | { state: "denied" }
  | { state: "expired" }
  | { state: "approved"; approver: string; keys: SetupKey[] };

/** A company's projects, as one clone sees them. */
export interface ProjectsOfClone {
  projects: {
    uuid: string;
    name: string;
    /** Whether the clone's repository builds it. */
    isHere: boolean;
    /** Where its repository was last seen, or null if it has none. */
    location: string | null;
    baseBranch: string | null;
    verifier: Policy["verifier"];
  }[];
}
