import { vi } from "vitest";

/** Resolves to the condition's first truthy value. */
export function until(condition) {
  return vi.waitUntil(condition, { timeout: 30_000, interval: 5 });
}
