/** How deep a server's data may be nested. Code that recurses, ours and our users', overflows the stack at some thousands. */
export const MAX_DEPTH = 500;

const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** Whether JSON data has more than `levels` levels. */
export function isTooDeep(value: unknown, levels = MAX_DEPTH): boolean {
  if (!isNested(value)) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) {
    for (const item of value) if (isNested(item) && isTooDeep(item, levels - 1)) return true;
    return false;
  }
  for (const key in value) {
    const item: unknown = value[key as keyof object];
    if (isNested(item) && isTooDeep(item, levels - 1)) return true;
  }
  return false;
}
