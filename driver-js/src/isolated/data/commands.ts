// The reader's commands for the data packs.

import { startAudit } from "./audit";
import { startReadingBlob } from "./blobs";
import { startClipboard } from "./clipboard";
import { namedValues, pictures } from "./field-hints";
import { describeFileInput, dropCarried, dropCarrier, fileInput } from "./file-inputs";
import { visibleHtml } from "./html";
import { styles, uncoveredBoxes } from "./inspection";
import { jobOutcome } from "./job";
import { markup } from "./markup";
import { mask, maskableTexts, secretPlaces, unmask } from "./masking";
import { area } from "./measure";
import { metadata } from "./metadata";
import { readStores } from "./stores";
import { endSweep, shrinkSweep, startSweep, sweepDrawing, sweepFrame, sweepTo } from "./sweep";
import { vitals } from "./vitals";

export const dataCommands = {
  area,
  describeFileInput,
  dropCarried,
  dropCarrier,
  fileInput,
  jobOutcome,
  markup,
  metadata,
  namedValues,
  pictures,
  readStores,
  secretPlaces,
  startReadingBlob,
  fontsAreLoading: () => document.fonts.status === "loading",
  startAudit,
  startClipboard,
  unmask,
  userAgent: () => navigator.userAgent,
  mask,
  maskableTexts,
  styles,
  uncoveredBoxes,
  visibleHtml,
  startSweep,
  sweepTo,
  shrinkSweep,
  sweepDrawing,
  sweepFrame,
  endSweep,
  vitals,
};
