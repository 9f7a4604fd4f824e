import { readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [
    {
      name: "shell-scripts-as-text",
      load: (id) =>
        /\.(sh|bash|zsh|fish)$/.test(id)
          ? `export default ${JSON.stringify(readFileSync(id, "utf8"))}`
          : null,
    },
  ],
  ssr: { resolve: { conditions: ["@ptykeep/source", "node"] } },
  test: {
    include: ["{packages,apps}/*/test/**/*.test.ts", "test/**/*.test.ts"],
    // Tests wait on conditions, so this only bounds a failure.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
