/** Takes what a parser finds, by its offset in the text. A message never quotes a value. */
export interface SyntaxReport {
  fail(offset: number, message: string): void;
  warn(offset: number, message: string): void;
}

/** Parses text into its documents. Numbers stay text, as they were written. */
export type Syntax = (text: string, report: SyntaxReport) => readonly unknown[];
