export default {
  placeholder: "支持 Markdown，输入 @ 可提及成员或智能体。",
  mention: "提及",
  picker: "成员和智能体",
  noMatch: "没有匹配的成员或你的智能体。",
  online: "在线",
  offline: "离线",
  tasks_other: "{{count, number}} 个任务",
};
