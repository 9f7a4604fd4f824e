// Builds the package in the current folder into its own dist/. Turbo has built its dependencies.
import { basename, join, relative } from "node:path";
import { ROOT, readManifest, SCOPE, sourceEntries } from "../lib/workspace.js";
import { bundleForNode, bundlePage } from "./bundle.js";
import { bundleDeclarations } from "./declarations.js";
import { writeDist } from "./write-dist.js";

const dir = process.cwd();
const manifest = readManifest(dir);
const exported = [...sourceEntries([{ dir, manifest }]).values()];
const programs =
  manifest.name === "@ptykeep/service"
    ? ["daemon", "check-native"].map((name) => join(dir, `src/${name}.ts`))
    : [];
const entries = [...exported, ...programs].map((source) => [basename(source, ".ts"), relative(ROOT, source)]);

// Nothing is bundled in. Above all an app must not absorb the client, which looks for the daemon beside itself.
const external = [`${SCOPE}*`, ...Object.keys(manifest.dependencies ?? {})];

const bundles = await Promise.all([
  bundleDeclarations({ rootDir: join(dir, "src"), entries: exported, inlined: new Map(), folder: "." }),
  bundleForNode(Object.fromEntries(entries), { external }),
  ...(manifest.name === "@ptykeep/http" ? [bundlePage()] : []),
]);
writeDist(join(dir, "dist"), bundles, { keepOldChunks: false });
