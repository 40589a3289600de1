// A server's memory, from Linux's /proc. Elsewhere each figure is NaN.
import { readdirSync, readFileSync } from "node:fs";

function megabytes(path: string, field: string): number {
  try {
    return Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(readFileSync(path, "utf8"))?.[1]) / 1024;
  } catch {
    return Number.NaN;
  }
}

function family(pid: number): number[] {
  try {
    const lists = readdirSync(`/proc/${pid}/task`).map((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, "utf8"),
    );
    return [pid, ...(lists.join(" ").match(/\d+/g) ?? []).map(Number).flatMap(family)];
  } catch {
    return [];
  }
}

/** The most that the server's own process has held. */
export function peakOf(pid: number): number {
  return megabytes(`/proc/${pid}/status`, "VmHWM");
}

/** What the server's own process holds now. */
export function residentOf(pid: number): number {
  return megabytes(`/proc/${pid}/status`, "VmRSS");
}

/** What the server, its driver and its browser hold now, with shared pages divided among them. */
export function totalOf(pid: number): number {
  const members = family(pid);
  return members.length === 0
    ? Number.NaN
    : members.reduce((sum, member) => sum + (megabytes(`/proc/${member}/smaps_rollup`, "Pss") || 0), 0);
}
