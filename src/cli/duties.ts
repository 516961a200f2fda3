import { Lane, laneName, LANES } from '../domain/vocabulary';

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

/** Urgent and bulk work in one event loop would make the first wait, so a process with both hands bulk to a child. */
export function splitDuties(duties: Duties): { own: Duties; child?: Duties } {
  const lanesWhere = (bulk: boolean): Lane[] => duties.lanes.filter(({ priority }) => (priority === 'BULK') === bulk);
  const own = { ...duties, bulkProjections: false, iterator: false, scheduler: false, lanes: lanesWhere(false) };
  const child = { ...duties, listens: false, api: false, urgentProjections: false, lanes: lanesWhere(true) };
  const hasUrgent = own.api || own.urgentProjections || own.lanes.length > 0;
  const hasBulk = child.bulkProjections || child.iterator || child.scheduler || child.lanes.length > 0;
  return hasUrgent && hasBulk ? { own, child } : { own: duties };
}
