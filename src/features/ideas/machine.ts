import { stateMachine } from "../../core/state-machine.ts";

export const ideaMachine = stateMachine(
  "idea",
  {
    claim: { from: ["open"], to: "elaborating" },
    release: { from: ["elaborating", "elaborated"], to: "open" },
    "ask about": { from: ["elaborating", "elaborated"], to: "elaborating" },
    resolve: { from: ["elaborating", "elaborated"], to: "elaborated" },
    skip: { from: ["elaborating"], to: "elaborated" },
  },
  {
    open: "Claim it first.",
    elaborating: "Its assignee asks questions, or skips that.",
    elaborated: "Its assignee writes a proposal next; to hand it to someone, assign it.",
  },
  (title, ideaStatus) => ({ id: "idea_status", title, ideaStatus }),
);
