// Nodes for tests.
import type { PageNode } from "../src/isolated/semantics/nodes";
import { Kind } from "../src/shared/bindings";

export const text = (n: string): PageNode => ({ k: Kind.Text, n });
export const holder = (k: number, ...children: PageNode[]): PageNode => ({ k, children });
