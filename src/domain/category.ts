import { checkId, checkPositive, checkText } from './checks';
import { Refusal } from './refusal';
import { Priority } from './vocabulary';

export const QUIET_HOURS_RULES = ['NONE', 'RECIPIENT', 'ALWAYS'] as const;
export const OVER_CAP_ACTIONS = ['SKIP', 'DIGEST', 'DELAY'] as const;
export const UNKNOWN_OUTCOME_ACTIONS = ['FAIL', 'RESEND'] as const;

export interface Category {
  id: string;
  name: string;
  priority: Priority;
  allowsOptOut: boolean;
  requiresOptIn: boolean;
  /** `ALWAYS` falls back on 21:00 to 08:00 for a recipient who chose none. */
  quietHours: typeof QUIET_HOURS_RULES[number];
  /** Per recipient and channel. */
  capLimit: number | null;
  capWindowSeconds: number;
  overCap: typeof OVER_CAP_ACTIONS[number];
  onUnknownOutcome: typeof UNKNOWN_OUTCOME_ACTIONS[number];
  maxAgeSeconds: number;
}

export type CategoryInput = { id: string } & { [Field in keyof Omit<Category, 'id'>]?: Category[Field] | null };

export const categoryStream = (id: string): string => `category-${id}`;

export type CategoryEvent = { type: 'CategorySaved'; category: Category };

const HOUR = 3600;
const DAY = 24 * HOUR;

const product: Category = {
  id: 'product',
  name: 'Product news',
  priority: 'BULK',
  allowsOptOut: true,
  requiresOptIn: false,
  quietHours: 'RECIPIENT',
  capLimit: 10,
  capWindowSeconds: HOUR,
  overCap: 'DIGEST',
  onUnknownOutcome: 'FAIL',
  maxAgeSeconds: 3 * DAY,
};
const social: Category = { ...product, id: 'social', name: 'Social', priority: 'HIGH', maxAgeSeconds: DAY };
const essential = { ...social, allowsOptOut: false, onUnknownOutcome: 'RESEND' } as const;

export const DEFAULT_CATEGORIES: readonly Category[] = [
  {
    ...product,
    id: 'marketing',
    name: 'Marketing',
    quietHours: 'ALWAYS',
    capLimit: 5,
    capWindowSeconds: DAY,
    overCap: 'SKIP',
  },
  product,
  social,
  { ...social, id: 'chat', name: 'Chat', capLimit: 600 },
  { ...essential, id: 'transactional', name: 'Transactional', capLimit: 60 },
  {
    ...essential,
    id: 'security',
    name: 'Security',
    priority: 'CRITICAL',
    quietHours: 'NONE',
    capWindowSeconds: 60,
    overCap: 'DELAY',
    maxAgeSeconds: 600,
  },
];

export function evolveCategory(_current: Category | undefined, event: CategoryEvent): Category {
  return event.category;
}

export function saveCategory(saved: Category | undefined, input: CategoryInput): CategoryEvent[] {
  const id = checkId(input.id, 'input.id');
  const current = saved ?? DEFAULT_CATEGORIES.find((category) => category.id === id);
  const given = Object.entries(input).filter(
    ([field, value]) => value != null || (field === 'capLimit' && value === null),
  );
  const category: Category = { ...(current ?? { ...product, name: id }), ...Object.fromEntries(given) };

  checkText(category.name, 'input.name');
  if (category.capLimit !== null) checkPositive(category.capLimit, 'input.capLimit');
  checkPositive(category.capWindowSeconds, 'input.capWindowSeconds');
  checkPositive(category.maxAgeSeconds, 'input.maxAgeSeconds');
  if (category.requiresOptIn && !category.allowsOptOut) {
    throw new Refusal(
      'INVALID_INPUT',
      'input.requiresOptIn needs allowsOptOut: consent that is given can be taken back.',
    );
  }
  return JSON.stringify(category) === JSON.stringify(current) ? [] : [{ type: 'CategorySaved', category }];
}

export function categoryNamed(categories: ReadonlyMap<string, Category>, id: string, field: string): Category {
  const category = categories.get(id);
  if (!category) {
    throw new Refusal('UNKNOWN_CATEGORY', `${field} "${id}" is not one of ${[...categories.keys()].join(', ')}.`);
  }
  return category;
}
