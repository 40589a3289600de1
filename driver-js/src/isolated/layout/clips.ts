// Whether `clip` or `clip-path` leaves nothing of a box to be read.

/** No letter can be made out in a strip this narrow. */
const SLIVER_PX = 2;
const LENGTH = /calc\([^)]*\)|-?[\d.]+(?:e[+-]?\d+)?(?:%|px)?/g;

/** A computed length: pixels, a percentage, or a sum of the two. */
function pixels(length: string | undefined, whole: number): number {
  const terms = length?.replace(/([+-]) /g, "$1").match(/-?[\d.]+(?:e[+-]?\d+)?%?/g) ?? ["NaN"];
  return terms.reduce((sum, term) => sum + Number.parseFloat(term) * (term.endsWith("%") ? whole / 100 : 1), 0);
}

/** An edge that cuts nothing off a flat box leaves its overflow to be seen. */
function leavesSliver(from: number, to: number, whole: number): boolean {
  return to - from <= SLIVER_PX || (whole > SLIVER_PX && (to <= 0 || from >= whole));
}

export function clipHides(clip: string, width: number, height: number): boolean {
  if (!clip.startsWith("rect")) return false;
  const edges = clip.slice(5, -1).split(/[ ,]+/);
  const edge = (index: number, auto: number): number => (edges[index] === "auto" ? auto : pixels(edges[index], 0));
  return leavesSliver(edge(3, 0), edge(1, width), width) || leavesSliver(edge(0, 0), edge(2, height), height);
}

export function clipPathHides(clipPath: string, width: number, height: number): boolean {
  const [, shape, body = ""] = /^(\w+)\((.*)\)/.exec(clipPath) ?? [];
  const lengths = (part = ""): string[] => part.match(LENGTH) ?? [];
  const [sizes, centre] = body.replace(/ round .*/, "").split(/\bat /);
  const values = lengths(sizes);
  if (shape === "circle" || shape === "ellipse") {
    const [x = "50%", y = "50%"] = lengths(centre);
    const [across, down] = [pixels(values[0], width), pixels(values[1] ?? values[0], values[1] ? height : width)];
    const misses = (middle: number, radius: number, whole: number): boolean =>
      leavesSliver(middle - radius, middle + radius, whole);
    return misses(pixels(x, width), across, width) || misses(pixels(y, height), down, height);
  }
  if (shape === "inset") {
    const [top, right = top, bottom = top, left = right] = values;
    const cuts = (whole: number, start?: string, end?: string): boolean =>
      leavesSliver(pixels(start, whole), whole - pixels(end, whole), whole);
    return cuts(height, top, bottom) || cuts(width, left, right);
  }
  // Of a path with curves or relative steps only the size of its numbers is judged.
  if (shape === "path" && /[^ML\d\s.,"Z-]/.test(body)) return values.every((it) => Math.abs(Number(it)) <= SLIVER_PX);
  if (shape !== "polygon" && shape !== "path") return false;
  const along = (axis: number, whole: number): number[] =>
    values.filter((_, index) => index % 2 === axis).map((value) => pixels(value, whole));
  const [xs, ys] = [along(0, width), along(1, height)];
  const [x0 = 0, y0 = 0] = [xs[0], ys[0]];
  const triangle = (x: number, index: number): number =>
    Math.abs((x - x0) * ((ys[index + 1] ?? y0) - y0) - ((xs[index + 1] ?? x0) - x0) * ((ys[index] ?? y0) - y0)) / 2;
  const area = xs.map(triangle).reduce((sum, part) => sum + part, 0);
  const misses = (points: number[], whole: number): boolean =>
    leavesSliver(Math.min(...points), Math.max(...points), whole);
  return area <= SLIVER_PX ** 2 || misses(xs, width) || misses(ys, height);
}
