import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export interface Example {
  /** Such as `docs/http.md:12`, to name a test by. */
  place: string;
  language: string;
  code: string;
  /** What it must print: the `text` block that follows it directly, if there is one. */
  output?: string;
}

const FENCE = /^(<!-- not run\b.*-->\n+)?(`{3,})(\S*).*\n([\s\S]*?)^\2[ \t]*$/gm;

/**
 * The code blocks of a Markdown file, given by its path from the repository's root, in these languages.
 * A block under `<!-- not run: WHY -->` is left out.
 */
export function examplesOf(file: string, ...languages: string[]): Example[] {
  const text = readFileSync(fileURLToPath(new URL(`../../${file}`, import.meta.url)), "utf8");
  const blocks = [...text.matchAll(FENCE)];
  const examples = blocks.flatMap((block, at): Example[] => {
    const [whole, skipped, , language = "", code = ""] = block;
    if (skipped || !languages.includes(language)) return [];
    const next = blocks[at + 1];
    const isOutput = next?.[3] === "text" && text.slice(block.index + whole.length, next.index).trim() === "";
    const line = text.slice(0, block.index).split("\n").length;
    return [{ place: `${file}:${line}`, language, code, output: isOutput ? next[4] : undefined }];
  });
  if (examples.length === 0) throw new Error(`${file} has no ${languages.join(" or ")} examples.`);
  return examples;
}
