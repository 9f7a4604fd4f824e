import { shellWord } from "@ptykeep/service";
import { type ClientName, DEFAULT_MAX_WAIT_S, type Options } from "../options.js";
import { type Launch, launch } from "./launch.js";

interface ClientFormat {
  where: string;
  write(server: Launch, options: Options): string;
}

/** Time for a result to reach the client after the longest wait. */
const TIMEOUT_MARGIN_S = 5;

function json(value: object): string {
  return JSON.stringify(value, null, 2);
}

function mcpServers(server: Launch): string {
  return json({ mcpServers: { ptykeep: server } });
}

function claudeCommand({ command, args, env = {} }: Launch): string {
  // --env takes every word up to the next flag, so it must not come just before the name.
  const variables = Object.entries(env).flatMap(([name, value]) => ["--env", `${name}=${value}`]);
  const words = ["claude", "mcp", "add", ...variables, "--scope", "user", "ptykeep", "--", command, ...args];
  return words.map(shellWord).join(" ");
}

/** JSON's strings and lists of strings are TOML's too. */
function codexTable({ command, args, env = {} }: Launch, { maxWaitS }: Options): string {
  return [
    "[mcp_servers.ptykeep]",
    `command = ${JSON.stringify(command)}`,
    `args = ${JSON.stringify(args)}`,
    // Codex passes a server only the variables that it is told to.
    'env_vars = ["SSH_AUTH_SOCK"]',
    ...(maxWaitS > DEFAULT_MAX_WAIT_S ? [`tool_timeout_sec = ${maxWaitS + TIMEOUT_MARGIN_S}`] : []),
    ...Object.entries(env).map(([name, value]) => `env.${name} = ${JSON.stringify(value)}`),
  ].join("\n");
}

const FORMATS: Record<ClientName, ClientFormat> = {
  claude: { where: "Run this command:", write: claudeCommand },
  "claude-desktop": {
    where: "Merge this into claude_desktop_config.json (Settings, Developer, Edit Config):",
    write: mcpServers,
  },
  codex: { where: "Add this to ~/.codex/config.toml:", write: codexTable },
  cursor: {
    where: "Merge this into ~/.cursor/mcp.json, or a project's .cursor/mcp.json:",
    write: mcpServers,
  },
  windsurf: { where: "Merge this into ~/.codeium/windsurf/mcp_config.json:", write: mcpServers },
  vscode: {
    where: "Merge this into .vscode/mcp.json, or your profile's mcp.json:",
    write: (server) => json({ servers: { ptykeep: { type: "stdio", ...server } } }),
  },
};

/** The set-up alone goes to stdout, so that it can be piped. */
export function printConfig(client: ClientName, options: Options): void {
  const { where, write } = FORMATS[client];
  process.stderr.write(`${where}\n`);
  process.stdout.write(`${write(launch(options.serverFlags), options)}\n`);
}
