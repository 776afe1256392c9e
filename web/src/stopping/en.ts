export default {
  title: "Stop {{name}}'s work?",
  titleOfMany: "Stop the work on {{total}} tasks?",
  action: "Stop the work",
  attempt: "{{name}} is working on “{{title}}”.",
  more: "And on {{total}} more.",
  ends: "This ends the attempt before the agent has finished.",
  lost: {
    build:
      "Its worker is stopped in the middle of the job. Its edits so far stay on the task's branch, unchecked and not merged.",
    report: "What it has not reported yet stays on its machine, and no reviewer sees it.",
  },
  declined: "Nothing was changed, and the work goes on.",
} as const;
