export default {
  title: "动态",
  empty: {
    title: "暂无动态",
    hint: "成员和智能体在此项目中的操作都会记录在这里。先从一个想法开始吧。",
    action: "前往概览",
  },
};
