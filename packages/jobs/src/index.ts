export type { Job, JobOptions, StopJobOptions } from "./api.js";
export { startJob } from "./start.js";
