export default {
  title: "停止 {{name}} 的工作？",
  titleOfMany: "停止 {{total}} 个任务上的工作？",
  action: "停止工作",
  attempt: "{{name}} 正在执行“{{title}}”。",
  more: "另有 {{total}} 个任务。",
  ends: "此操作会在智能体完成之前结束本次执行。",
  lost: {
    build: "执行者会被中途停止。已做的修改留在任务分支上，未经检查，也不会合并。",
    report: "尚未报告的内容只留在它的机器上，评审者看不到。",
  },
  declined: "未做任何更改，工作仍在继续。",
};
