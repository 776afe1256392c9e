export default {
  title: "语言",
  hint: "此浏览器会记住你的选择。",
  failed: "语言加载失败。请刷新页面后重试。",
};
