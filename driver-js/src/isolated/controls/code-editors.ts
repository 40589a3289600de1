// Code editors, which draw their lines themselves and keep their own selection.

/** These take their keys through a text area that nobody sees. */
const WITH_TEXT_AREA = ".CodeMirror,.monaco-editor,.ace_editor";
const LINES = ".CodeMirror-line,.view-line,.ace_line,.cm-line";

/** The editor of which this is the field. */
export function codeEditorOf(element: Element): Element | null {
  if (element.localName === "textarea") return element.closest(WITH_TEXT_AREA);
  return element.classList.contains("cm-content") ? element.closest(".cm-editor") : null;
}

/** Only the lines near the screen are drawn. */
export function codeIn(editor: Element): string {
  const lines = [...editor.querySelectorAll(LINES)];
  return lines.map((line) => line.textContent.replaceAll("\u200b", "").replaceAll("\u00a0", " ")).join("\n");
}

export function drawsOnlyPart(editor: Element): boolean {
  const drawn = [...editor.querySelectorAll(LINES)].reduce((sum, line) => sum + line.clientHeight, 0);
  const whole =
    editor.querySelector(".cm-content,.CodeMirror-sizer,.view-lines,.ace_scrollbar-inner")?.clientHeight ?? 0;
  return whole > Math.max(drawn, editor.clientHeight) + 100 && whole > drawn * 1.2;
}
