import { useEffect, useRef, useState } from 'react';

export interface Sample {
  atSeconds: number;
  values: number[];
}

/** Records counters once a second while there are any, since a subscription is silent while nothing changes. */
export function useSamples(values: number[] | undefined, most: number): Sample[] {
  const [samples, setSamples] = useState<Sample[]>([]);
  const latest = useRef(values);
  latest.current = values;
  const sampling = values !== undefined;
  useEffect(() => {
    function record(): void {
      const sample = latest.current && { atSeconds: Date.now() / 1000, values: latest.current };
      if (sample) setSamples((earlier) => [...earlier, sample].slice(-most));
    }
    // Whatever happened during a gap would otherwise show as one spike.
    if (sampling) setSamples([]);
    const timer = sampling ? setInterval(record, 1000) : undefined;
    record();
    return () => clearInterval(timer);
  }, [sampling, most]);
  return samples;
}

/** How fast one counter grew over the `span` samples that end at `index`. */
export function ratePerSecond(samples: Sample[], counter: number, span: number, index = samples.length - 1): number {
  if (index < 1) return 0;
  const [from, to] = [samples[Math.max(0, index - span)], samples[index]];
  return Math.max(0, (to.values[counter] - from.values[counter]) / (to.atSeconds - from.atSeconds));
}
