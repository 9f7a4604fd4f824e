/** Does its work `count` times in a row, checks each result, and gives the milliseconds that each took. */
export type Contender = (count: number) => Promise<number[]>;

export interface Schedule {
  rounds: number;
  /** Samples in one contender's turn. */
  each: number;
  /** Samples that every contender takes first, and that do not count. */
  warmUp: number;
}

/** For work of about a millisecond. Node's compiler settles within the warm-up. */
export const BRIEF: Schedule = { rounds: 20, each: 25, warmUp: 500 };

export async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** For a sample that times only a part of what it does. */
export function sampled(sample: () => Promise<number>): Contender {
  return async (count) => {
    const samples: number[] = [];
    while (samples.length < count) samples.push(await sample());
    return samples;
  };
}

export function timed(work: () => Promise<unknown>): Contender {
  return sampled(() => time(work));
}

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.floor(samples.length * share)] ?? Number.NaN;
}

export function median(samples: number[]): number {
  return percentile(samples, 0.5);
}

/** Each contender's median. They take turns, so that a noisy moment hits all alike. A missing peer is left out. */
export async function inTurns<Field extends Record<string, Contender | undefined>>(
  field: Field,
  { rounds, each, warmUp }: Schedule,
): Promise<{ [Name in keyof Field]: undefined extends Field[Name] ? number | undefined : number }> {
  const entrants = Object.entries(field).flatMap(([name, take]) =>
    take ? [{ name, take, samples: [] as number[] }] : [],
  );
  for (const { take } of entrants) await take(warmUp);
  for (let round = 0; round < rounds; round++) {
    for (const { take, samples } of entrants) samples.push(...(await take(each)));
    entrants.reverse();
  }
  return Object.fromEntries(entrants.map(({ name, samples }) => [name, median(samples)])) as never;
}
