export default {
  title: "Language",
  hint: "This browser remembers the choice.",
  failed: "The language could not be loaded. Reload the page and try again.",
} as const;
