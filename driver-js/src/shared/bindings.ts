// The types that Rust reads from the reader's answers.

export type Activity = Record<"frames" | "mutations" | "timers" | "writes" | "windows", number> &
  Record<"animating" | "loading" | "hidden", boolean>;
export type Prepared = { problem: string | null; by: number[]; point: object | null; facts: ElementFacts };
export type ElementFacts = { control: number; form: FormFacts | null } & Record<string, unknown>;
export type FormFacts = Record<string, unknown>;
export type SelectOption = { label: string; value: string; disabled: boolean; selected: boolean };
export type InputKind = "click" | "hover" | "keys";
export type Caret = "all" | "end" | "keep";
