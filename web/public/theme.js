// Sets the chosen theme before the first paint, which the app's own code comes too late for. It is a file because
// the Content-Security-Policy admits no inline script. From then on, src/ui/theme.ts keeps the attribute.
try {
  document.documentElement.dataset.theme = localStorage.getItem("chorus.theme") ?? "system";
} catch {
  // A browser that forbids storage follows the system.
}
