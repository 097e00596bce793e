/** Parses JSON, or gives `undefined`. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The value if it is a JSON object, or else `undefined`. */
export function asObject(value: unknown): Record<string, unknown> | undefined {
  const fits = typeof value === 'object' && value !== null && !Array.isArray(value);
  return fits ? (value as Record<string, unknown>) : undefined;
}

/** What a failure says. Providers also report failures as plain objects. */
export function reasonOf(failure: unknown): string {
  const { message } = asObject(failure) ?? { message: String(failure) };
  return typeof message === 'string' ? message : JSON.stringify(failure);
}

/** Puts text from a server between tags that it cannot close. */
export function enclose(tag: string, attributes: Record<string, string>, text: string): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}=${JSON.stringify(value)}`,
  );
  const inside = `${pairs.join('')}>\n${text}\n`.replace(new RegExp(`<(?=/?${tag})`, 'gi'), '&lt;');
  return `<${tag}${inside}</${tag}>`;
}

/** Joins the texts that are not empty, with a blank line between them. */
export function paragraphs(...texts: readonly (string | undefined)[]): string {
  return texts.filter(Boolean).join('\n\n');
}
