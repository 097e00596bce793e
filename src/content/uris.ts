/** Text without its percent escapes, unless they are malformed. */
export function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * What a server may well take a URI for: without query and fragment, needless escapes, doubled
 * slashes or `..`. All spellings of one file have the same plain form.
 */
export function plainUri(uri: string): string {
  if (!URL.canParse(uri)) return uri;
  const url = new URL(uri);
  url.search = url.hash = '';
  if (url.pathname !== '') url.pathname = decoded(url.pathname).replace(/[\\/]+/g, '/');
  return url.href;
}

/** The fixed parts of a URI template, between its expressions. */
export const literalsOf = (template: string) => template.split(/\{[^{}]*\}/);

/** Whether a URI may be an expansion of a template. Any text may stand for an expression, so that it takes linear time. */
export function fitsTemplate(template: string, uri: string): boolean {
  const [head = '', ...rest] = literalsOf(template);
  const tail = rest.pop();
  if (tail === undefined) return uri === head;
  if (!uri.startsWith(head)) return false;
  let at = head.length;
  for (const literal of rest) {
    const found = uri.indexOf(literal, at);
    if (found < 0) return false;
    at = found + literal.length;
  }
  return uri.length - tail.length >= at && uri.endsWith(tail);
}

/** A template with these values in the place of the expressions that name just one variable. The others stay. */
export function fillTemplate(template: string, values: Readonly<Record<string, string>>): string {
  return template.replace(
    /\{([+#./?&]?)([^{},*]+)\*?\}/g,
    (whole, operator: string, name: string) => {
      const value = Object.hasOwn(values, name) ? values[name] : undefined;
      if (value === undefined) return whole;
      const key = operator === '?' || operator === '&' ? `${name}=` : '';
      return `${operator === '+' ? '' : operator}${key}${value}`;
    },
  );
}
