export default {
  title: "登录",
  heading: "登录 Chorus",
  email: "邮箱",
  password: "密码",
  hint: "服务器启动时会打印初始账号。如需其他账号或重置密码，请向管理员索取链接。",
  back: "返回登录",
  sso: {
    continue: "使用单点登录",
    hint: "单点登录只需填写邮箱。",
    none: "没有工作区为此邮箱提供单点登录。请检查邮箱，或改用密码。",
    failed: "单点登录未完成",
  },
  picker: { heading: "选择工作区" },
  newPassword: { label: "新密码", hint: "至少 8 个字符。", again: "再输入一次", differs: "两次输入的密码不一致。" },
  invitation: {
    name: "你的名字",
    join: { heading: "加入 {{workspaceName}}", hint: "同事和智能体会看到这个名字。", action: "加入" },
    reset: { heading: "重置你在 {{workspaceName}} 的密码", hint: "你在其他地方的登录将全部退出。", action: "设置密码" },
    dead: "此链接已失效",
    deadHint: "链接只能使用一次，24 小时内有效。请向管理员索取新链接。",
  },
  admin: { link: "超级管理员", hint: "管理此服务器上的公司。" },
};
