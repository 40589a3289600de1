// Sees the page's calls of the browser's functions, without changing what they do.

// Taken now, because the page may replace any of them later.
const { apply, construct } = Reflect;
const { Proxy: NativeProxy } = globalThis;

export type Callable = (...parameters: unknown[]) => unknown;
type Observer = (self: unknown, parameters: unknown[]) => void;

export function observed(original: Callable, before: Observer): Callable {
  return new NativeProxy(original, {
    apply(target, self, parameters) {
      try {
        before(self, parameters);
      } catch {
        // A note that fails must not break the page's own call.
      }
      return apply(target, self, parameters);
    },
  });
}

export function observe(owner: object, name: string, before: Observer): void {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  if (descriptor?.set) descriptor.set = observed(descriptor.set as Callable, before);
  else if (descriptor) descriptor.value = observed(descriptor.value, before);
  if (descriptor) Object.defineProperty(owner, name, descriptor);
}

export function watchResult(
  owner: object,
  name: string,
  after: (parameters: unknown[], result: unknown) => void,
): void {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  if (!descriptor) return;
  descriptor.value = new NativeProxy(descriptor.value as Callable, {
    apply(target, self, parameters) {
      const result = apply(target, self, parameters);
      try {
        after(parameters, result);
      } catch {
        // A note that fails must not break the page's own call.
      }
      return result;
    },
  });
  Object.defineProperty(owner, name, descriptor);
}

export function watchWorkers<Kind extends "Worker" | "SharedWorker">(
  kind: Kind,
  after: (worker: InstanceType<(typeof globalThis)[Kind]>, script: string) => void,
): void {
  if (!globalThis[kind]) return;
  globalThis[kind] = new NativeProxy(globalThis[kind], {
    construct(target, parameters, derived) {
      const worker = construct(target, parameters, derived);
      after(worker, String(parameters[0]));
      return worker;
    },
  });
}
