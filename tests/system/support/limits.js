import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

export const [KIB, MIB] = [2 ** 10, 2 ** 20];

/** Never written, so it takes no memory. A copy would break most tests' caps. */
export const HUGE = new Uint8Array(2047 * MIB);

/** Until the test ends, this process may use only `mib` more memory and 120 s more CPU time. */
export function capThisProcess(t, mib) {
  const limit = (...caps) => execFileSync("prlimit", [`--pid=${process.pid}`, ...caps]);
  const held = KIB * /VmData:\s+(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1];
  const { user, system } = process.cpuUsage();
  limit(`--data=${held + mib * MIB}:`, `--cpu=${Math.ceil((user + system) / 1e6) + 120}:`);
  t.after(() => limit("--data=unlimited:", "--cpu=unlimited:"));
}
