// A page of any size.

export function table(rows: number): string {
  const row = (index: number): string =>
    `<tr><td>${index}<td><a href="/item/${index}">Item ${index}</a><td>Group ${index % 37}<td>${(index * 7.31).toFixed(2)}<td>In stock`;
  return `<!doctype html><title>Table</title><table><tr><th>Id<th>Name<th>Group<th>Price<th>State</tr>${Array.from({ length: rows }, (_, index) => row(index)).join("")}</table>`;
}
