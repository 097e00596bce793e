const line = (cells) => `| ${cells.join(' | ')} |`;

export const table = (head, rows) =>
  [line(head), line(head.map(() => '---')), ...rows.map(line)].join('\n');

/** Three digits at most, with no exponent. */
export const digits = (value) => String(Number(value.toPrecision(3)));

export const rowTitle = ({ scenario }, { label } = {}) =>
  [scenario.title, label].filter(Boolean).join(', ');
