/**
 * The packages that each package may import. Imports point down only, and apps never import each other.
 * @type {Record<string, string[]>}
 */
export const ALLOWED_IMPORTS = {
  "@ptykeep/shell-detect": [],
  "@ptykeep/core": ["@ptykeep/shell-detect"],
  "@ptykeep/ssh": ["@ptykeep/core"],
  "@ptykeep/jobs": ["@ptykeep/core"],
  "@ptykeep/service": ["@ptykeep/core", "@ptykeep/ssh", "@ptykeep/jobs"],
  "@ptykeep/cli": ["@ptykeep/service"],
  "@ptykeep/mcp": ["@ptykeep/service"],
  "@ptykeep/http": ["@ptykeep/service"],
};

const DAEMON_ONLY = ["@ptykeep/core", "@ptykeep/ssh", "@ptykeep/jobs"];

/**
 * What an entry must not load as it starts, by any chain of imports. It may still import their types.
 * @type {Record<string, string[]>}
 */
export const NEVER_LOADED = {
  "@ptykeep/service": DAEMON_ONLY,
  "@ptykeep/service/client": ["zod", ...DAEMON_ONLY],
  "@ptykeep/cli": ["zod", ...DAEMON_ONLY],
};
