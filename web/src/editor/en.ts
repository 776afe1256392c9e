export default {
  placeholder: "Markdown. Type @ to mention someone.",
  mention: "Mention",
  picker: "People and agents",
  noMatch: "No person or agent of yours matches.",
  online: "Online",
  offline: "Offline",
  tasks_one: "{{count}} task",
  tasks_other: "{{count, number}} tasks",
} as const;
