// The bytes behind a `blob:` address, which only the browser has.

import { windows } from "../dom/changes";
import { askBlob } from "../dom/hook-client";
import { base64Of } from "./encoding";
import { startJob } from "./job";

/** The job gives the blob's type, and its bytes as base64. */
export function startReadingBlob({ url, most }: { url: string; most: number }): void {
  const kept = windows().flatMap((view) => askBlob(view, url) ?? []);
  startJob(async () => {
    const blob = kept[0] ?? (await (await fetch(url)).blob());
    if (blob.size > most) throw new Error(`it is larger than the limit of ${most >> 20} MB`);
    return [blob.type, await base64Of(blob)];
  });
}
