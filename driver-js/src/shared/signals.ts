// The events by which the reader, in its isolated world, asks the hooks in the page's own world.

export const ASK_MARKS = "porthole:ask-marks";
export const MARK_CLICKABLE = "porthole:clickable";
export const MARK_CLOSED_ROOT = "porthole:closed-root";
export const MARK_PASSWORD = "porthole:password";
export const MARK_WHEEL = "porthole:wheel";
export const START_ACTION = "porthole:start-action";
export const ASK_STATUS = "porthole:ask-status";
/** Its detail counts the timers still owed, the changes that no observer sees, and the action's writes and new windows. */
export const STATUS = "porthole:status";
export const ASK_PENDING = "porthole:ask-pending";
/**
 * Its detail's first line counts the timers that the page's load started, the sockets that owe an answer, those whose
 * answer outlasted the wait, the action's held messages, the timers that typing set, and the workers. Each further
 * line is a polled address, after the action's own requests for it.
 */
export const PENDING = "porthole:pending";
export const MUTE_DIALOGS = "porthole:mute-dialogs";
/** Sent at a code editor's field. Its detail is "copy" where the editor may be made to copy its text. */
export const ASK_CODE = "porthole:ask-code";
/** Its detail is the editor's whole text. */
export const CODE = "porthole:code";
/** Sent at what has the focus, with `{ text, html }` as JSON. Its default is prevented if the page took the paste. */
export const PASTE = "porthole:paste";
/** Its detail is a held message's realm, its id, and "send", "drop" or "wait", with hyphens between. */
export const VERDICT = "porthole:verdict";
/** Its detail is a `blob:` address. */
export const ASK_BLOB = "porthole:ask-blob";
/** Its detail is the blob, if the page made that address of a PDF. */
export const BLOB = "porthole:blob";
