/// <reference path="./modules.d.ts" />
export { sshHost } from "./host.js";
export type { SshHostOptions } from "./options.js";
export { type ConnectionInfo, SshPool, type SshPoolOptions } from "./pool/pool.js";
