// The reader's commands for the data packs.
import { startAudit } from "./audit";
import { area, markup, unveil, veil, veilable } from "./capture";
import { describeFileInput, fileInput, startClipboard } from "./files";
import { visibleHtml } from "./html";
import { jobOutcome } from "./job";
import { metadata, namedValues, pictures } from "./metadata";

export const dataCommands = {
  area,
  describeFileInput,
  fileInput,
  jobOutcome,
  markup,
  metadata,
  namedValues,
  pictures,
  startAudit,
  startClipboard,
  unveil,
  userAgent: () => navigator.userAgent,
  veil,
  veilable,
  visibleHtml,
};
