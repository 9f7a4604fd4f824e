export {
  type DetectOptions,
  detectShell,
  type ScriptRunner,
  type ShellCapabilities,
  type ShellIdentity,
  type ShellInfo,
  type ShellKind,
} from "./detect.js";
