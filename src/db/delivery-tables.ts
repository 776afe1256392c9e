import type { Generated, GeneratedAlways } from "kysely";
import type { Hold } from "../contract/delivery.ts";
import type { NullableJson, Row, Time } from "./columns.ts";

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
    /** The clone that has the branch, and so gets its jobs. */
    clone: string | null;
    /** The last commit that Chorus merged. */
    head: string | null;
    /** The head that the last review of the whole change was about. */
    reviewedHead: string | null;
    failedReviews: Generated<number>;
    /** The last head whose work the base was found to hold. */
    shippedHead: string | null;
    /** A planner's spec files: `written` on the branch `specsFrom` of `specsClone`, or `landed` and not yet archived. */
    specs: "written" | "landed" | null;
    specsClone: string | null;
    specsFrom: string | null;
  };
}
