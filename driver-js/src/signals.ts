// The events by which the reader, in its isolated world, asks the hooks in the page's own world.

export const ASK_MARKS = "porthole:ask-marks";
export const MARK_CLICKABLE = "porthole:clickable";
export const MARK_CLOSED_ROOT = "porthole:closed-root";
export const MARK_PASSWORD = "porthole:password";
export const START_ACTION = "porthole:start-action";
export const ASK_STATUS = "porthole:ask-status";
/** Its detail is "<timers still owed to the action> <count of changes that no observer sees>". */
export const STATUS = "porthole:status";
