export default {
  select: {
    action: "Select tasks",
    one: "Select {{title}}",
    bar: "Selected tasks",
    count: "{{total, number}} selected",
    all: "Select all",
    none: "Clear",
    between: "Select between",
    betweenHint: "Also selects the tasks between the last two that you ticked. Shift+click does the same.",
    leave: "Stop selecting",
    first: "Select some tasks first.",
  },
  start: {
    action: "Start Development",
    title_one: "Start Development on {{count, number}} task?",
    title_other: "Start Development on {{count, number}} tasks?",
    text: "Your agents' workers build them in dependency order. Each is checked, reviewed and merged into a branch, which you ship.",
    nothing: "Each of these tasks is finished, or is someone else's.",
    checking: "Chorus is still looking at the selection.",
    dependencies_one: "That includes a task that your selection waits for:",
    dependencies_other: "That includes {{count, number}} tasks that your selection waits for:",
    needPerson_one: "One task needs a person first, and what depends on it waits too:",
    needPerson_other: "{{count, number}} tasks need a person first, and what depends on them waits too:",
    ofAbsentAgents_one:
      "One task is assigned to an agent of yours that has no daemon in this repository. Release it to let the others build it:",
    ofAbsentAgents_other:
      "{{count, number}} tasks are assigned to agents of yours that have no daemon in this repository. Release them to let the others build them:",
    ofOthers_one: "One task is left out, because a person or someone else's agents have it. What depends on it waits:",
    ofOthers_other:
      "{{count, number}} tasks are left out, because a person or someone else's agents have them. What depends on them waits:",
    more: "and {{total, number}} more",
    budgeted_one:
      "One of these tasks has a budget from an earlier press. This press replaces it, or ends it if you set none.",
    budgeted_other:
      "{{count, number}} of these tasks have a budget from an earlier press. This press replaces it, or ends it if you set none.",
    setBudget: "Set a budget",
    budgetHint:
      "It counts all work on these tasks from now on. Once it is spent, the work pauses and the Inbox says so.",
    done_one: "{{count, number}} task is queued for your agents",
    done_other: "{{count, number}} tasks are queued for your agents",
  },
  stop: {
    action: "Take out of the queue",
    all: "Stop",
    title_one: "Take {{count, number}} task out of the queue?",
    title_other: "Take {{count, number}} tasks out of the queue?",
    text: "Tasks that a worker has begun go on.",
    done_one: "{{count, number}} task was taken out of the queue",
    done_other: "{{count, number}} tasks were taken out of the queue",
    nothing: "None of these tasks was waiting in the queue.",
    autoBuild: "This project builds tasks without being asked. Turn that off in its settings too.",
  },
  queued: {
    badge: "Queued",
    own: "Queued for your agents",
    others: "Queued for the agents of {{name}}",
    count_one: "{{count, number}} task",
    count_other: "{{count, number}} tasks",
    budget: "Budget: {{use}}",
  },
} as const;
