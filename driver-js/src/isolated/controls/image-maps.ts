// The links of an image map, which have no box of their own.

export function areasOf(image: Element): HTMLAreaElement[] {
  const name = image.getAttribute("usemap")?.slice(1);
  if (!name) return [];
  const maps = [...(image.getRootNode() as Document | ShadowRoot).querySelectorAll("map")];
  const map = maps.find((it) => it.name === name || it.id === name);
  return [...(map?.querySelectorAll<HTMLAreaElement>("area[href]") ?? [])];
}

export function imageOf(area: Element): Element | undefined {
  const images = [...(area.getRootNode() as Document | ShadowRoot).querySelectorAll("img[usemap]")];
  return images.find((image) => image.checkVisibility() && areasOf(image).includes(area as HTMLAreaElement));
}

/** The rectangle around an area's shape, in its viewport. */
export function boxOfArea(area: HTMLAreaElement, image: Element): DOMRect {
  const whole = image.getBoundingClientRect();
  const numbers = (area.coords.match(/-?[\d.]+/g) ?? []).map(Number);
  const [x = 0, y = 0, radius = 0] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  if (corners.length < 4 || /^default/i.test(area.shape)) return whole;
  const [xs, ys] = [corners.filter((_, at) => at % 2 === 0), corners.filter((_, at) => at % 2 === 1)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(whole.left + left, whole.top + top, Math.max(...xs) - left, Math.max(...ys) - top);
}
