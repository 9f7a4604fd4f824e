// A program of its own, since a broken native module may crash whatever loads it. It prints what is wrong.
import { checkNative } from "@ptykeep/core/internal";
import { messageOf } from "./errors.js";

try {
  await checkNative();
} catch (error) {
  process.stdout.write(messageOf(error));
  process.exitCode = 1;
}
