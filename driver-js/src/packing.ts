// A snapshot's nodes as one flat array, which `src/model/packed.rs` reads. An array for each node would make a large
// table's half as long again, and it is encoded and parsed several times on its way to the server.
import type { PageNode } from "./nodes";

/** Which of a node's fields follow its head, in this order. */
const Has = { Name: 1 << 5, Id: 1 << 6, Flags: 1 << 7, Role: 1 << 8, Value: 1 << 9, Extra: 1 << 10 } as const;
const RISE = 1 << 11;

/**
 * Lists the nodes in rendered order. Each begins with a head: its kind, which fields follow, and by how many levels it
 * lies above a child of the node before it. An id is given as its difference from the last one.
 */
export function pack(tree: PageNode[]): unknown[] {
  const packed: unknown[] = [];
  let lastId = 0;
  let rise = 0;
  const add = (nodes: PageNode[]): void => {
    for (const { k, n, i, f, r, v, x, children } of nodes) {
      const at = packed.push(0) - 1;
      let head = k + rise * RISE;
      if (n) {
        head += Has.Name;
        packed.push(n);
      }
      if (i) {
        head += Has.Id;
        packed.push(i - lastId);
        lastId = i;
      }
      if (f) {
        head += Has.Flags;
        packed.push(f);
      }
      if (r) {
        head += Has.Role;
        packed.push(r);
      }
      if (v !== undefined) {
        head += Has.Value;
        packed.push(v);
      }
      if (x) {
        head += Has.Extra;
        packed.push(x);
      }
      packed[at] = head;
      rise = 0;
      if (children) add(children);
      rise++;
    }
  };
  add(tree);
  return packed;
}
