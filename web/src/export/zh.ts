export default {
  export: "导出",
  exportNamed: "导出“{{title}}”",
  format: { md: "Markdown", pdf: "PDF", docx: "Word" },
  working: "正在生成 {{name}}…",
  failed: "导出失败。请刷新页面后重试。",
  incomplete: "{{name}} 已保存，但有内容缺失",
  brokenDiagrams_other: "有 {{count}} 个图表无法绘制，已改为显示源码。",
  missingCharacters_other:
    "PDF 字体缺少 {{count}} 个字符，它们显示为“�”：{{characters}}。如需保留，请导出为 Word 或 Markdown。",
  version: "版本 {{version}}",
  draft: "草稿",
  project: {
    json: "将项目导出为 JSON",
    jsonHint: "包含想法、提案、文档、任务和评论。其他项目可以导入此文件。",
    csv: "将任务导出为 CSV",
    csvHint: "每个任务一行，可用电子表格打开。",
    reading: "正在导出… 已读取 {{count, number}} 条记录",
    keptChanging: "读取项目期间不断有提案被处理或有导入完成。请重试。",
  },
};
