// Reads and writes the clipboard.
import { startJob } from "./job";

export function startClipboard({ text }: { text: string | null }): void {
  startJob(async () => {
    if (!navigator.clipboard) throw new Error("only a secure page (https or localhost) has a clipboard");
    if (text !== null) return navigator.clipboard.writeText(text).then(() => "");
    return (await navigator.clipboard.readText()).slice(0, 1_000_000).toWellFormed();
  });
}
