/** A clock that runs at the real pace from wherever a test puts it. */
export function testClock(start = '2022-06-15T12:00:00Z') {
  let offsetMs = Date.parse(start) - Date.now();
  return {
    now: () => Date.now() + offsetMs,
    advance: (ms: number) => void (offsetMs += ms),
    set: (iso: string) => void (offsetMs = Date.parse(iso) - Date.now()),
  };
}

/** A clock that moves only when told to. */
export function stoppedClock(start = '2022-06-15T12:00:00Z') {
  let now = Date.parse(start);
  return { now: () => now, advance: (ms: number) => void (now += ms) };
}
