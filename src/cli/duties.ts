import { Lane, laneName, LANES, PRIORITIES } from '../domain/vocabulary';

export const PROCESS_ROLES = ['api', 'projector', 'iterator', 'dispatcher', 'scheduler'] as const;

/** What one process does. */
export interface Duties {
  /** Serves health and metrics, at least. */
  listens: boolean;
  api: boolean;
  /** The relay too. */
  urgentProjections: boolean;
  bulkProjections: boolean;
  iterator: boolean;
  scheduler: boolean;
  lanes: readonly Lane[];
}

const words = (list: string): string[] =>
  list
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);

/** Each word is a lane such as `bulk.email`, a priority or a channel. */
function parseLanes(list: string): Lane[] {
  const named = (word: string): Lane[] => {
    const lanes = LANES.filter((lane) => laneName(lane) === word || laneName(lane).split('.').includes(word));
    if (lanes.length === 0)
      throw new Error(`--lanes has "${word}", which is not a priority, a channel or a lane such as bulk.email.`);
    return lanes;
  };
  return [...new Set(words(list).flatMap(named))];
}

export function dutiesOf({ roles = PROCESS_ROLES.join(), lanes }: { roles?: string; lanes?: string }): Duties {
  const given = words(roles);
  const unknown = given.find((role) => !(PROCESS_ROLES as readonly string[]).includes(role));
  if (unknown !== undefined || given.length === 0) throw new Error(`--roles takes any of ${PROCESS_ROLES.join(', ')}.`);
  const has = (role: typeof PROCESS_ROLES[number]): boolean => given.includes(role);
  if (lanes !== undefined && !has('dispatcher')) throw new Error('--lanes needs the dispatcher role.');
  return {
    listens: true,
    api: has('api'),
    urgentProjections: has('projector'),
    bulkProjections: has('projector'),
    iterator: has('iterator'),
    scheduler: has('scheduler'),
    lanes: has('dispatcher') ? (lanes === undefined ? LANES : parseLanes(lanes)) : [],
  };
}

export const EVERYTHING = dutiesOf({});

const NOTHING: Duties = {
  listens: false,
  api: false,
  urgentProjections: false,
  bulkProjections: false,
  iterator: false,
  scheduler: false,
  lanes: [],
};

export function hasBulkWork({ bulkProjections, iterator, scheduler, lanes }: Duties): boolean {
  return bulkProjections || iterator || scheduler || lanes.some(({ priority }) => priority === 'BULK');
}

/**
 * Urgent and bulk work in one event loop would make the first wait, so a process with both hands bulk to a child. One
 * that serves the API hands the `HIGH` lanes to another, since a flood of single sends fills a core on each side.
 */
export function splitDuties(duties: Duties): { own: Duties; children: Duties[] } {
  const { listens, api, urgentProjections, bulkProjections, iterator, scheduler } = duties;
  const [critical, high, bulk] = PRIORITIES.map((wanted) => duties.lanes.filter(({ priority }) => priority === wanted));
  const own = { ...NOTHING, listens, api, urgentProjections, lanes: api ? critical : [...critical, ...high] };
  if (!api && !urgentProjections && own.lanes.length === 0) return { own: duties, children: [] };
  const [forHigh, forBulk] = [
    { ...NOTHING, lanes: high },
    { ...NOTHING, bulkProjections, iterator, scheduler, lanes: bulk },
  ];
  return { own, children: [...(api && high.length > 0 ? [forHigh] : []), ...(hasBulkWork(forBulk) ? [forBulk] : [])] };
}
