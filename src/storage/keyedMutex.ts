/** Runs `work` once all earlier work under the same key has settled. */
export type KeyedMutex = <T>(key: string, work: () => Promise<T>) => Promise<T>;

/** Makes a lock by key for one process. It holds nothing for a key that has no work. */
export function createKeyedMutex(): KeyedMutex {
  const lastByKey = new Map<string, Promise<void>>();
  return (key, work) => {
    const result = (lastByKey.get(key) ?? Promise.resolve()).then(work);
    const forget = () => void (lastByKey.get(key) === settled && lastByKey.delete(key));
    const settled: Promise<void> = result.then(forget, forget);
    lastByKey.set(key, settled);
    return result;
  };
}
