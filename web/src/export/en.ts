export default {
  export: "Export",
  exportNamed: "Export {{title}}",
  format: { md: "Markdown", pdf: "PDF", docx: "Word" },
  working: "Preparing {{name}}…",
  failed: "The export failed. Reload the page and try again.",
  incomplete: "{{name}} was saved, with gaps",
  brokenDiagrams_one: "{{count}} diagram could not be drawn, and appears as its code.",
  brokenDiagrams_other: "{{count}} diagrams could not be drawn, and appear as their code.",
  missingCharacters_one:
    "The PDF's fonts lack {{characters}}, which appears as “�”. Export as Word or Markdown to keep it.",
  missingCharacters_other:
    "The PDF's fonts lack {{count}} characters, which appear as “�”: {{characters}}. Export as Word or Markdown to keep them.",
  version: "Version {{version}}",
  draft: "Draft",
  project: {
    json: "Export project as JSON",
    jsonHint: "The ideas, proposals, documents, tasks and comments. Another project can import this file.",
    csv: "Export tasks as CSV",
    csvHint: "A row for each task, to open in a spreadsheet.",
    reading: "Exporting… Records read: {{count, number}}",
    keptChanging: "Proposals were decided or imports finished while the project was being read. Try again.",
  },
} as const;
