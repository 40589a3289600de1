// What the mirror says of a node, beside its tag and role.

export const Trait = {
  Block: 1,
  Cell: 2,
  /** Nothing of it is drawn. */
  Unseen: 4,
  /** It takes no room. */
  Empty: 8,
  /** Hidden from assistive technology, as the page behind a dialog often is. */
  Unspoken: 16,
  Preformatted: 32,
  Selected: 64,
  /** Transparent until the pointer is over what holds it. */
  UntilHover: 128,
} as const;
