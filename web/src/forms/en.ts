export default {
  conflict: {
    title: "Someone changed this while you were editing.",
    hint: "Your text is kept, and not saved yet. Choose how to go on, then save.",
    field: "{{label}}: what they changed",
    merge: "Merge",
    keepMine: "Overwrite with mine",
    takeTheirs: "Use theirs",
    overlapTitle: "You both changed the same passage.",
    overlapHint:
      "Your text now has both versions, between lines of <<<<<<< and >>>>>>>. Keep what you want, and delete those lines.",
    mine: "Yours",
    theirs: "Theirs",
    on: "On",
    off: "Off",
    nothing: "Not set",
  },
  signOut: {
    title: "Sign out, although some text is unsent?",
    hint: "Signing out discards it, so that it does not stay in this browser.",
    action: "Discard it and sign out",
  },
  unsent: {
    hint: "What you typed in this browser and did not send. To go on, open the form again on its page.",
    empty: "Nothing is unsent.",
    choicesOnly: "Choices, with no text.",
    open: "Go to its page",
    discard: "Discard",
    orphaned: "You had not sent this yet:",
  },
} as const;
