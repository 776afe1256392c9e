export default {
  title: "登录",
  heading: "登录 Chorus",
  email: "邮箱",
  password: "密码",
  hint: "服务器启动时会打印初始账号。",
};
