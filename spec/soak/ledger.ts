/** How a call has ended. A call that never does stays `open`. */
export const OUTCOME = { open: 0, answered: 1, interrupted: 2, failed: 3, misdelivered: 4 };

/**
 * Compares what the callers saw, by call id, with the ids that the servers ran. A call is lost unless
 * it was interrupted by a kill of its own server, or has an answer from a run that a server recorded.
 */
export function audit(outcomes: Uint8Array, ranIds: Iterable<number>) {
  const runs = new Uint32Array(outcomes.length);
  for (const id of ranIds) runs[id]++;
  const count = (holds: (outcome: number, runs: number) => boolean) =>
    outcomes.reduce((sum, outcome, id) => sum + Number(holds(outcome, runs[id])), 0);

  return {
    answered: count((outcome) => outcome === OUTCOME.answered),
    interrupted: count((outcome) => outcome === OUTCOME.interrupted),
    lost: count(
      (outcome, ran) =>
        outcome === OUTCOME.open ||
        outcome === OUTCOME.failed ||
        (outcome === OUTCOME.answered && ran === 0),
    ),
    duplicated: count((_, ran) => ran > 1),
    misdelivered: count((outcome) => outcome === OUTCOME.misdelivered),
  };
}
