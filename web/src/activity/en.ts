export default {
  title: "Activity",
  empty: {
    title: "Nothing has happened yet",
    hint: "What people and agents do in this project is recorded here. Start with an idea.",
    action: "Go to the overview",
  },
} as const;
