// The events by which the reader, in its isolated world, asks the hooks in the page's own world.

export const ASK_MARKS = "porthole:ask-marks";
export const MARK_CLICKABLE = "porthole:clickable";
export const MARK_CLOSED_ROOT = "porthole:closed-root";
export const MARK_PASSWORD = "porthole:password";
export const START_ACTION = "porthole:start-action";
export const ASK_STATUS = "porthole:ask-status";
/** Its detail counts the timers still owed, the changes that no observer sees, and the action's writes and new windows. */
export const STATUS = "porthole:status";
