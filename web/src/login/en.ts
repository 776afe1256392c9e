export default {
  title: "Sign in",
  heading: "Sign in to Chorus",
  email: "Email",
  password: "Password",
  hint: "The server prints the first account when it starts.",
} as const;
