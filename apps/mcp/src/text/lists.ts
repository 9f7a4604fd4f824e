import type { CommandSummary, JobSummary, SessionSummary, WireResult } from "@ptykeep/service/client";
import { count, duration, exitWords, joinParts, oneLine, type Part, quoted, stateWords } from "./words.js";

export interface Listing {
  /** For the status line. */
  summary: Part;
  lines: string[];
}

function unread(bytes: number | undefined): Part {
  return !!bytes && `${bytes} bytes unread`;
}

function ago(time: string): string {
  const seconds = Math.max(0, Math.round((Date.now() - Date.parse(time)) / 1000));
  if (seconds < 120) return `${seconds} s ago`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min ago` : `${Math.round(seconds / 3600)} h ago`;
}

function jobLine(job: JobSummary): string {
  return joinParts([
    `job ${job.job_id} of ${job.session_id}`,
    job.status === "exited"
      ? exitWords(job) || "exited"
      : job.waiting_for_input
        ? stateWords(job)
        : "running",
    job.ready !== undefined && job.status === "running" && (job.ready ? "ready" : "not ready"),
    quoted(job.command),
    job.status === "running" && job.pid !== undefined && `pid ${job.pid}`,
    unread(job.unread_bytes),
  ]);
}

function sessionLines(session: SessionSummary): string[] {
  const { alive, description, host, cwd, last_command } = session;
  const line = joinParts([
    session.session_id,
    alive ? stateWords(session) : session.terminated ? "terminated" : `ended ${exitWords(session)}`.trim(),
    description && quoted(description),
    alive && (session.shell ?? session.program),
    host && `host ${host}`,
    alive && cwd && `cwd ${cwd}`,
    last_command && `last ${quoted(last_command)}`,
    unread(session.unread_bytes),
    alive && `owner ${session.owner}`,
    `active ${ago(session.last_activity_at)}`,
  ]);
  return [line, ...session.jobs.map((job) => `  ${jobLine(job)}`)];
}

function commandLine(command: CommandSummary): string {
  const { command_id, duration_ms } = command;
  return joinParts([
    `command_id ${command_id}`,
    quoted(command.command),
    exitWords(command) || "running",
    duration(duration_ms),
  ]);
}

function metadata(result: WireResult): Listing {
  const abilities = Object.entries(result.capabilities ?? {}).filter(([, has]) => has);
  const about = joinParts([
    `owner ${result.owner}`,
    `started ${result.started_at}`,
    `capabilities ${abilities.map(([name]) => name).join(", ") || "none"}`,
    `a person joins with \`${result.attach_hint}\``,
  ]);
  return {
    summary: unread(result.unread_bytes),
    lines: [about, ...(result.commands ?? []).map(commandLine), ...(result.jobs ?? []).map(jobLine)],
  };
}

function variables(values: Record<string, string>, mark = ""): string[] {
  return Object.entries(values).map(([name, value]) => oneLine(`${mark}${name}=${value}`));
}

function changes({ added, changed, removed }: NonNullable<WireResult["changes"]>): Listing {
  const lines = [
    ...variables(added, "added "),
    ...Object.entries(changed).map(([name, { from, to }]) => oneLine(`changed ${name}=${to} (was ${from})`)),
    ...variables(removed, "removed "),
  ];
  return { summary: count(lines.length, "change"), lines };
}

/** The result's list, one line an item, if it has one. */
export function listing(result: WireResult): Listing | undefined {
  const { sessions, jobs, connections, env } = result;
  if (result.commands) return metadata(result);
  if (sessions) return { summary: count(sessions.length, "session"), lines: sessions.flatMap(sessionLines) };
  if (jobs) return { summary: count(jobs.length, "job"), lines: jobs.map(jobLine) };
  if (result.changes) return changes(result.changes);
  if (env) return { summary: count(Object.keys(env).length, "variable"), lines: variables(env) };
  if (!connections) return undefined;
  return {
    summary: count(connections.length, "connection"),
    lines: connections.map(({ host, state, channels }) =>
      joinParts([host, state, count(channels, "channel")]),
    ),
  };
}
