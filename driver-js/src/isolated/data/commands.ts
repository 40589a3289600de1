// The reader's commands for the data packs.

import { startAudit } from "./audit";
import { startClipboard } from "./clipboard";
import { namedValues, pictures } from "./field-hints";
import { describeFileInput, fileInput } from "./file-inputs";
import { visibleHtml } from "./html";
import { jobOutcome } from "./job";
import { markup } from "./markup";
import { mask, maskableTexts, unmask } from "./masking";
import { area } from "./measure";
import { metadata } from "./metadata";
import { endSweep, startSweep, sweepDrawn, sweepFrame, sweepTo } from "./sweep";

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
  unmask,
  userAgent: () => navigator.userAgent,
  mask,
  maskableTexts,
  visibleHtml,
  startSweep,
  sweepTo,
  sweepDrawn,
  sweepFrame,
  endSweep,
};
