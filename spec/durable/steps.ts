// Holds one call still at a chosen step, so that one SIGKILL can meet many calls, each at another.

const FOREVER = new Promise<never>(() => undefined);

/** What a write says, without what a sign of life or progress changes. */
function gist(key: string, text?: string) {
  const { value } = JSON.parse(text ?? '{}');
  if (!key.startsWith('rxmcp:call:')) return 'list';
  const { position, questions, runner, ending } = value;
  const asked = questions.map(({ type, answer }) => `${type}${answer === undefined ? '?' : '!'}`);
  return [ending?.state ?? position?.stage.type ?? 'new', ...asked, runner ? 'run' : ''].join(' ');
}

/**
 * Counts two steps, before and after, for each write of a storage and each request of a call. From
 * step `stopAt` on, nothing more is read, written or sent.
 */
export function stepper(storage, stopAt = Infinity) {
  const steps: string[] = [];
  const latest = {};
  let onStop;
  const stopped = new Promise((resolve) => (onStop = resolve));
  const isStopped = () => steps.length >= stopAt;
  function pass(step?: string) {
    if (step && !isStopped()) steps.push(step);
    if (!isStopped()) return undefined;
    onStop();
    return FOREVER;
  }
  async function around(kind: string, what: string | undefined, work) {
    const isStep = what !== undefined && what !== latest[kind];
    if (isStep) latest[kind] = what;
    await pass(isStep && `before ${kind} ${what}`);
    const outcome = await work();
    await pass(isStep && `after ${kind} ${what}`);
    return outcome;
  }

  const { compareAndSet } = storage;
  return {
    steps,
    stopped,
    storage: {
      ...storage,
      get: (key) => around('read', undefined, () => storage.get(key)),
      set: (key, text) => around('write', gist(key, text), () => storage.set(key, text)),
      compareAndSet:
        compareAndSet &&
        ((key, old, text, options) =>
          around('write', gist(key, text), () => compareAndSet(key, old, text, options))),
    },
    fetch(url, init) {
      const { method, params, result } = JSON.parse(init?.body ?? '{}');
      const isOfCall = /^(tools\/call|tasks\/)/.test(method);
      const round = params?.requestState ? ' with its answer' : '';
      const what = result ? 'answer' : isOfCall ? method + round : undefined;
      return around('request', what, () => fetch(url, init));
    },
  };
}
