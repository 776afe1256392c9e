import type { ErrorCode } from "../../../src/contract/api.ts";
import type { Issue } from "./server-text.ts";

/** Where a code has many causes, the server's own sentence follows as `message`. */
const refusal: Record<ErrorCode, string> = {
  BAD_REQUEST: "请求无效：{{message}}",
  NOT_CLAIMED: "尚未认领：{{message}}",
  UNAUTHORIZED: "身份验证失败：{{message}}",
  FORBIDDEN: "不允许此操作：{{message}}",
  PERMISSION_DENIED: "权限不足：{{message}}",
  NOT_FOUND: "内容不存在，可能已被删除：{{message}}",
  CONFLICT: "当前状态下无法执行：{{message}}",
  PAYLOAD_TOO_LARGE: "内容过大：{{message}}",
  VALIDATION_ERROR: "输入有误：{{message}}",
  TOO_MANY_REQUESTS: "尝试次数过多，请稍后再试：{{message}}",
  INTERNAL_ERROR: "服务器出错：{{message}}",
  DATABASE_ERROR: "数据库暂时不可用，请稍后重试：{{message}}",
  ALREADY_CLAIMED: "已被他人认领：{{message}}",
  LEASE_LOST: "租约已失效：{{message}}",
  NEEDS_HUMAN: "需要人工处理：{{message}}",
  CRITERIA_UNMET: "必需的验收标准尚未全部通过：{{message}}",
  STALE_ROUND: "你查看期间有了新的提交，请先阅读最新内容：{{message}}",
  VERDICT_FAILED: "评审结论为不通过：{{message}}",
  VERDICT_REQUIRED: "需要先通过评审：{{message}}",
  CHECKS_REQUIRED: "需要先通过检查：{{message}}",
  VERIFIER_NOT_ALLOWED: "项目策略不允许由你验收：{{message}}",
  APPROVER_NOT_ALLOWED: "项目策略不允许由你批准：{{message}}",
  PEOPLE_ONLY: "此操作仅限成员执行：{{message}}",
  REQUEST_ID_REUSED: "请求编号已被使用：{{message}}",
  ASSIGNEE_NOT_AGENT: "请先把此想法分配给智能体。",
  NO_APPROVED_PROPOSAL: "此想法还没有已批准的提案。",
  NO_UNFINISHED_TASKS: "此想法没有未完成的任务。",
  BUILT_IN_PASSWORD: "服务器仍在使用内置密码，因此无法创建密钥。请先由初始用户更换密码。",
  PASSWORD_LOCKED: "此服务器已有智能体密钥，内置密码不能再用于登录。请使用服务器终端中的验证码更换密码。",
  ANOTHER_PERSON: "另一位成员已在此浏览器中登录，因此未执行任何操作。",
};

const issue: Record<Issue["id"], string> = {
  E1: "还没有文档草稿，请添加一份。",
  E2: "“{{title}}”内容过短，请补充完整。",
  E3: "还没有任务草稿，请添加一个。",
  E4: "此提案没有来源。请基于想法或文档重新创建。",
  E5: "“{{title}}”仍在需求澄清中。请先完成或跳过澄清。",
  "E-AC": "“{{title}}”没有验收标准，请添加一条。",
  "E-DEP-SELF": "“{{title}}”依赖了自身，请移除该依赖。",
  "E-DEP-UNKNOWN": "“{{title}}”依赖的任务草稿不在此提案中，请修改其依赖。",
  "E-DEP-CYCLE": "这些任务草稿互相等待：{{cycle}}。请移除其中一个依赖。",
  W1: "文档草稿中没有技术设计。",
  W2: "“{{title}}”没有描述。",
  W4: "任务草稿之间没有依赖，可能全部同时执行。",
  W5: "此提案没有描述。",
  "W-IMPL": "没有实现类（implementation）的任务草稿。",
  I1: "“{{title}}”未设置优先级，将按“中”处理。",
  I2: "“{{title}}”没有工时估算。",
  "I-KIND": "任务草稿均未设置类别。",
};

export default { refusal, issue };
