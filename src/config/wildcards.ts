/** What may be left of a pattern with `*` and `?` once it has matched `prefix`. */
export function remainders(pattern: string, prefix: string): readonly string[] {
  const afterOne = (rest: string, character: string): string[] => {
    if (rest.startsWith('*')) return [rest, ...afterOne(rest.slice(1), character)];
    return rest.startsWith('?') || rest.startsWith(character)
      ? [rest.slice(rest.startsWith('?') ? 1 : character.length)]
      : [];
  };
  return [...prefix].reduce(
    (rests, character) => [...new Set(rests.flatMap((rest) => afterOne(rest, character)))],
    [pattern.replace(/\*+/g, '*')],
  );
}

/** Whether a pattern with `*` and `?` matches all of a text. */
export function fits(pattern: string, text: string): boolean {
  if (!/[*?]/.test(pattern)) return pattern === text;
  return remainders(pattern, text).some((rest) => rest === '' || rest === '*');
}

/** The patterns for a server's tools in a pattern for full names, which start with `prefix`. */
export function toolsAfter(prefix: string, pattern: string): readonly string[] {
  return remainders(pattern, prefix).filter(Boolean);
}
