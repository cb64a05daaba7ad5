/** An object on which `object.a.b(...args)` is `call('a', 'b', ...args)`, for any two names. */
export function twoLevelProxy<T, Args extends unknown[]>(call: (a: string, b: string, ...args: Args) => unknown): T {
  const byName = (get: (name: string) => unknown): object => new Proxy({}, { get: (_, name) => get(String(name)) });
  return byName((a) => byName((b) => call.bind(undefined, a, b))) as T;
}
