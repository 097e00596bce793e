export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** The values of `cpu`, `wall` or `memory` in a series, by round. */
export const valuesOf = (series, metric) => series.samples.map((sample) => sample[metric]);

export const medianOf = (series, metric) => median(valuesOf(series, metric));

/** Half the range, as a share of the median. */
export const spread = (values) => (Math.max(...values) - Math.min(...values)) / 2 / median(values);

/** `a / b`, as the ratio of the medians and as the ratio within each round that both ran. */
export function ratio(a, b, metric, factor = 1) {
  const below = valuesOf(b, metric);
  return {
    value: (factor * medianOf(a, metric)) / medianOf(b, metric),
    rounds: valuesOf(a, metric)
      .slice(0, below.length)
      .map((value, round) => (factor * value) / below[round]),
  };
}
