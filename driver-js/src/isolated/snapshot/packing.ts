// A snapshot's nodes in the form that `src/model/packed.rs` reads. It is encoded as JSON and parsed several times on
// its way to the server, and one long string costs far less at each step than a hundred thousand short ones.
import { type Extra, Has, type Packed, RISE_SHIFT, SEPARATOR } from "../../shared/bindings";
import type { PageNode } from "../semantics/nodes";

/**
 * Lists the nodes in rendered order. A head holds the node's kind, which fields it has, and by how many levels it lies
 * above a child of the node before it. An id is given as its difference from the last one.
 */
export function pack(tree: PageNode[]): Packed {
  const numbers: number[] = [];
  const texts: string[] = [];
  const extras: Partial<Extra>[] = [];
  let lastId = 0;
  let rise = 0;
  // A separator in a page's text would give every later node the words of another.
  const addText = (text: string): number =>
    texts.push(text.includes(SEPARATOR) ? text.replaceAll(SEPARATOR, "") : text);
  const add = (nodes: PageNode[]): void => {
    for (const { k, n, i, f, r, v, x, children } of nodes) {
      const at = numbers.push(0) - 1;
      let head = k + (rise << RISE_SHIFT);
      if (n) {
        head += Has.Name;
        addText(n);
      }
      if (i) {
        head += Has.Id;
        numbers.push(i - lastId);
        lastId = i;
      }
      if (f) {
        head += Has.Flags;
        numbers.push(f);
      }
      if (r) {
        head += Has.Role;
        addText(r);
      }
      if (v !== undefined) {
        head += Has.Value;
        addText(v);
      }
      if (x) {
        head += Has.Extra;
        extras.push(x);
      }
      numbers[at] = head;
      rise = 0;
      if (children) add(children);
      rise++;
    }
  };
  add(tree);
  return { numbers, texts: texts.join(SEPARATOR), extras };
}
