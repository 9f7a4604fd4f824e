import { randomUUID } from "node:crypto";
import { PtykeepError } from "../errors.js";
import type { EnvChanges } from "../host/host.js";
import type { OutputLog } from "../log/output-log.js";
import { checkInputSize, checkPlace, checkText } from "../session/checks.js";
import type { Parts, StartOptions } from "../session/parts/index.js";
import { lasting } from "../shell/environment.js";
import { absolute } from "../shell/launch.js";
import { Call } from "./call.js";
import { shellState } from "./context.js";
import { connected } from "./guard.js";
import { withUnixLineEnds } from "./run.js";

export interface JobRequest {
  command: string;
  cwd?: string;
  env?: EnvChanges;
  log?: OutputLog;
}

export interface JobPlan {
  options: StartOptions;
  /** Call it once the job has ended, or failed to start. */
  cleanUp(): void;
}

/** How to start a terminal that runs one command from the session's present cwd, variables and functions. */
export async function planJob(parts: Parts, { command, cwd, env, log }: JobRequest): Promise<JobPlan> {
  checkText("command", command);
  checkInputSize("command", command, parts.options);
  checkPlace({ cwd, env });
  const { link, host, recorder } = parts;
  const call = new Call(parts, { deadlineMs: 0 });
  await connected(call);
  const { level, state } = await shellState(call);
  const { shell, facts } = link;
  if (link.terminated)
    throw new PtykeepError(
      "conflict",
      "The session was terminated, so it can start no job. Create a new one.",
    );
  if (level.adopted || !shell || !facts)
    throw new PtykeepError(
      "unsupported",
      "A job needs a terminal of its own, which cannot be opened inside an adopted shell. Use & there, or open a session with host.",
    );
  if (level.restricted)
    throw new PtykeepError("unsupported", "A job would run outside the restricted shell. Use run.");

  const { folder, info } = shell;
  const file = `job-${randomUUID()}`;
  const { argv, script } = level.dialect.job({
    shell: info,
    state,
    command: withUnixLineEnds(command, []),
    scriptPath: `${folder.path}/${file}`,
    functionsPath: `${folder.path}/functions`,
  });
  await folder.write(file, script);
  return {
    options: {
      host,
      argv,
      cwd: absolute(cwd ?? ".", level.cwd, { home: state.env.HOME ?? facts.home }),
      env: { ...lasting(state.env), ...env },
      inheritEnv: false,
      jobCommand: command,
      log,
      maxInputBytes: parts.options.maxInputBytes,
      maxSide: parts.options.maxSide,
      ...recorder.size,
    },
    // A file that cannot be deleted now goes with its folder.
    cleanUp: () => void folder.delete(file).catch(() => {}),
  };
}
