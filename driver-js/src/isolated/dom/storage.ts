// What the page keeps in web storage, for the vault to mask.

const MAX_STORED_CHARACTERS = 500_000;

export function storedValues(): [string, string][] {
  let left = MAX_STORED_CHARACTERS;
  try {
    const entries: [string, string][] = [localStorage, sessionStorage].flatMap((store) => Object.entries(store));
    // Short values first: a token must not be crowded out by a cached document.
    entries.sort((a, b) => a[1].length - b[1].length);
    return entries.filter(([key, value]) => {
      left -= key.length + value.length;
      return left > 0;
    });
  } catch {
    return []; // An opaque origin has no storage.
  }
}
