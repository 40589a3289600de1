// What goes over the socket of `src/control/live.rs`.
import type { Rect } from "../api";

export interface Point {
  x: number;
  y: number;
}

export interface Tab {
  id: number;
  session: string;
  page: string;
  title: string | null;
  url: string;
  taken: boolean;
}

export interface Dialog {
  kind: "alert" | "confirm" | "prompt" | "beforeunload";
  message: string;
  text: string;
}

export interface Recording {
  running: boolean;
  steps: string[];
  problem: string | null;
}

export interface View {
  tabs: Tab[];
  shown: number | null;
  mark: Rect | null;
  dialog: Dialog | null;
  recording: Recording | null;
}

export interface Option {
  label: string;
  disabled: boolean;
  selected: boolean;
}

export interface News {
  view?: View;
  frame?: { data: string; viewportWidth: number; viewportHeight: number };
  /** That the frame is of. */
  tab?: number;
  options?: Option[];
  problem?: string;
  saved?: { path: string; secrets: string[] };
}

export type Input =
  | { kind: "move"; at: Point }
  | { kind: "down" | "up"; at: Point; button: string; count: number; modifiers: string[] }
  | { kind: "wheel"; at: Point; by: Point }
  | { kind: "text" | "paste"; text: string }
  | { kind: "key"; chord: string }
  | { kind: "choose"; index: number }
  | { kind: "dialog"; accept: boolean; text: string }
  | { kind: "open"; address: string }
  | { kind: "back" | "reload" };

export type Order =
  | { do: "watch"; tab: number | null }
  | { do: "take_over"; tab: number }
  | { do: "input"; tab: number; input: Input }
  | { do: "save"; name: string }
  | { do: "drawn" | "hand_back" | "record" | "discard" };
