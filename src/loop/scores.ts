const SMALL_GAIN = 0.05;

/** The weighted mean, or `undefined` unless every dimension that counts was scored. */
export function totalScore(scores: Record<string, number>, weights: Record<string, number>): number | undefined {
  const counted = Object.entries(weights).filter(([, weight]) => weight > 0);
  const sum = counted.reduce((total, [name, weight]) => total + weight * (scores[name] ?? Number.NaN), 0);
  const mean = sum / counted.reduce((total, [, weight]) => total + weight, 0);
  return Number.isNaN(mean) ? undefined : Math.round(mean * 1000) / 1000;
}

/** Follows the totals on the way to `--target-score`. */
export interface ScoreTrend {
  best?: number;
  /** Evaluations since the last new best. */
  sinceBest: number;
}

/** The gain that `total` would be, if it is a new best by only a little. */
export function smallGain({ best = 1 }: ScoreTrend, total = 0): number | undefined {
  const gain = Math.round((total - best) * 1000) / 1000;
  return gain > 0 && gain < SMALL_GAIN ? gain : undefined;
}

export function addScore(trend: ScoreTrend, total: number | undefined): void {
  if (total !== undefined && total > (trend.best ?? -1)) [trend.best, trend.sinceBest] = [total, 0];
  else trend.sinceBest++;
}
