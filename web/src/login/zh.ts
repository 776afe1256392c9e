export default {
  title: "登录",
  heading: "登录 Chorus",
  email: "邮箱",
  password: "密码",
  hint: "服务器启动时会打印初始账号。如需其他账号或重置密码，请向管理员索取链接。",
  back: "返回登录",
  interruption: {
    ended: "此标签页显示的是 {{owner}}，其登录已结束。",
    replaced:
      "此标签页显示的是 {{owner}}，但现在登录此浏览器的是 {{successor}}。没有以 {{successor}} 的名义发送任何内容。",
    kept: "{{owner}} 正在输入的内容保留在此标签页中，本人在这里重新登录后即可找回。",
    continue: "以 {{successor}} 的身份继续",
  },
  sso: {
    continue: "使用单点登录",
    hint: "单点登录只需填写邮箱。",
    none: "没有工作区为此邮箱提供单点登录。请检查邮箱，或改用密码。",
    failed: "单点登录未完成",
  },
  picker: { heading: "选择工作区" },
  newPassword: { label: "新密码", hint: "至少 8 个字符。", again: "再输入一次", differs: "两次输入的密码不一致。" },
  replace: {
    heading: "更换内置密码",
    hint: "此服务器已有智能体密钥，智能体可能用内置密码以你的身份登录。你的智能体会照常工作。",
    code: "验证码",
    codeHint: "Chorus 在终端中启动时会打印验证码。如果它作为服务运行，请改为设置 DEFAULT_PASSWORD 后启动。",
    action: "设置密码",
    members: "完成后，请在设置中查看成员，并停用不是你邀请的人。",
  },
  invitation: {
    name: "你的名字",
    join: { heading: "加入 {{workspaceName}}", hint: "同事和智能体会看到这个名字。", action: "加入" },
    reset: { heading: "重置你在 {{workspaceName}} 的密码", hint: "你在其他地方的登录将全部退出。", action: "设置密码" },
    dead: "此链接已失效",
    deadHint: "链接只能使用一次，24 小时内有效。请向管理员索取新链接。",
  },
  admin: { link: "超级管理员", hint: "管理此服务器上的公司。" },
};
