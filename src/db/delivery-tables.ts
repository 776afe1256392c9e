import type { Generated, GeneratedAlways } from "kysely";
import type { Hold } from "../contract/delivery.ts";
import type { Obstacle } from "../contract/findings.ts";
import type { FollowedPullRequest, ShipWay } from "../contract/shipping.ts";
import type { Trial } from "../contract/trial.ts";
import type { NullableJson, Row, Tenant, Time } from "./columns.ts";

export interface DeliveryTables {
  repositories: Row & {
    name: string;
    /** The machine and folder of the host that last registered in it, which tell it from others of its name. */
    location: string;
    /** The ids of its clones and the addresses of their remotes. A host that names one of them works in it. */
    keys: string[];
    defaultBase: string;
    /** The branches that are known to declare no checks. Any other is taken to declare some. */
    uncheckedBases: Generated<string[]>;
    hold: NullableJson<Hold>;
    heldAt: Time | null;
    /** A person has said to go on despite the last hold. It stands until a merge passes the checks. */
    goOn: Generated<boolean>;
  };
  /** One for each idea, and one for a project's tasks that have no idea. */
  idea_branches: Row & {
    projectUuid: string;
    ideaUuid: string | null;
    /** The idea, or else the project. */
    subjectUuid: GeneratedAlways<string>;
    /** Without the prefix. `branch` has it, once a host has made the branch. */
    name: string;
    branch: string | null;
    /** Its home: the clone that has the branch, and so gets its jobs. */
    clone: string | null;
    /** It is kept on the remote too, so other clones may take its jobs. */
    isShared: Generated<boolean>;
    /** The last commit that Chorus merged. */
    head: string | null;
    /** The head that the last review of the whole change was about. */
    reviewedHead: string | null;
    failedReviews: Generated<number>;
    /** A planner's spec files: `written` on the branch `specsFrom` of `specsClone`, or `landed` and not yet archived. */
    specs: "written" | "landed" | null;
    specsClone: string | null;
    specsFrom: string | null;
    /** The two commits of the last trial, and the machine and folder that ran it. `trial` is null if it could not run. */
    triedHead: string | null;
    triedBase: string | null;
    triedIn: string | null;
    triedClone: string | null;
    triedAt: Time | null;
    /** The base has moved since. */
    isTrialDue: Generated<boolean>;
    trial: NullableJson<Trial>;
    diff: string | null;
    /** Why it was not tried or shipped. */
    problem: string | null;
    /** The problem as data. It counts only while there is a problem. */
    obstacle: NullableJson<Obstacle>;
    waitingSince: Time | null;
    /** A person's word to ship. It is void once the head is another. */
    orderedHow: ShipWay | null;
    orderedHead: string | null;
    orderedBy: string | null;
    /** The last one, open or not. */
    pullRequest: NullableJson<FollowedPullRequest>;
    /** The ids of the objections that a person has dismissed, or made a task of. */
    answeredObjections: Generated<string[]>;
    /** The tasks that were made so that it can ship. They are built without a further word. */
    fixTaskUuids: Generated<string[]>;
    /** The last of those that brings `triedBase` in. */
    mendTaskUuid: string | null;
    /** The last head that a person did not want shipped. */
    setAsideHead: string | null;
    /** The last head whose work the base was found to hold. */
    shippedHead: string | null;
    shippedAt: Time | null;
    /** Set if that was only one clone's own base. */
    mergedInClone: string | null;
    mergedIntoBase: string | null;
  };
  /** One press of Start Development on a selection of tasks. The agents of the person who pressed it build them. */
  build_orders: Row & { projectUuid: string; orderedBy: string };
  ordered_tasks: Tenant & {
    taskUuid: string;
    orderUuid: string;
    /** False for a task that is there only because a selected one waits for it. */
    isSelected: boolean;
  };
}

export const NO_ORDER = { orderedHow: null, orderedHead: null, orderedBy: null } as const;

/** A branch's trial, a person's word and a pull request are each about one base. */
export const FOR_A_NEW_BASE = { ...NO_ORDER, triedHead: null, pullRequest: null } as const;
