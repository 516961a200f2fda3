import { useEffect, useMemo, useState } from 'react';

const DELAY_MS = 350;

/** Follows a JSON value once it has stopped changing. The flag says that a newer one is on its way. */
export function useDebounced<Value>(value: Value): [settled: Value, waiting: boolean] {
  const latest = JSON.stringify([value]);
  const [settled, setSettled] = useState(latest);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(latest), DELAY_MS);
    return () => clearTimeout(timer);
  }, [latest]);
  return [useMemo(() => JSON.parse(settled)[0] as Value, [settled]), settled !== latest];
}
