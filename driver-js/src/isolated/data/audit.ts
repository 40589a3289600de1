// Runs axe-core in the isolated world, where the page can neither see nor change it.
import type { Audit, Violation } from "../../shared/bindings";
import { idOf } from "../dom/elements";
import { tidy } from "../dom/text";
import { pin } from "../snapshot/snapshot";
import { startJob } from "./job";

interface Finding {
  id: string;
  impact: string | null;
  help: string;
  tags: string[];
  nodes: { element?: Element; failureSummary?: string }[];
}

interface Axe {
  getRules(): { ruleId: string; tags: string[] }[];
  run(context: Document, options: object): Promise<Record<"violations" | "incomplete" | "passes", Finding[]>>;
}

const MAX_NODES = 500;
let axe: Axe | undefined;

/** Not axe's own selector or markup: those can quote a field's value or hidden text. */
function outline(element: Element): string {
  const classes = [...element.classList].slice(0, 2).map((name) => `.${name}`);
  return tidy(`${element.localName}${element.id ? `#${element.id}` : classes.join("")}`, 80);
}

function report({ id, impact, help, tags, nodes }: Finding): Violation {
  const places = nodes.slice(0, MAX_NODES).flatMap(({ element, failureSummary }) => {
    if (!element) return [];
    pin(element);
    return { id: idOf(element), outline: outline(element), fix: tidy(failureSummary, 400) };
  });
  return { rule: id, impact: impact ?? "minor", help, tags, count: nodes.length, places };
}

/** Answers false if it needs axe's source first. */
export function startAudit({ source, tags, rule }: { source?: string; tags: string[]; rule?: string }): boolean {
  if (source) {
    const module = { exports: {} };
    new Function("module", source)(module);
    axe = module.exports as Axe;
  }
  const engine = axe;
  if (!engine) return false;
  startJob(async (): Promise<Partial<Audit>> => {
    const rules = engine.getRules();
    const known = rule ? rules.map(({ ruleId }) => ruleId) : [...new Set(rules.flatMap((each) => each.tags))];
    const values = rule ? [rule] : tags;
    const unknown = values.find((value) => !known.includes(value));
    if (unknown) return { unknown, known };
    const runOnly = values.length > 0 ? { type: rule ? "rule" : "tag", values } : undefined;
    const options = { elementRef: true, selectors: false, iframes: false, preload: false, resultTypes: ["violations"] };
    const { violations, incomplete, passes } = await engine.run(document, runOnly ? { ...options, runOnly } : options);
    return { violations: violations.map(report), undecided: incomplete.map(({ id }) => id), passed: passes.length };
  });
  return true;
}
