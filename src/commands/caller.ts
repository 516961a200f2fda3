import { Category } from '../domain/category';
import { Refusal } from '../domain/refusal';
import { Priority } from '../domain/vocabulary';

export interface Caller {
  /** As recorded on events. */
  actor: string;
  /** Confined to `BULK` campaigns, and to categories that honour opt-outs. */
  marketingOnly?: boolean;
}

export function checkRemit({ marketingOnly }: Caller, category: Category, priority: Priority = 'BULK'): void {
  if (!marketingOnly) return;
  if (!category.allowsOptOut)
    throw new Refusal('FORBIDDEN', `This role may not use category "${category.id}", which has no opt-out.`);
  if (priority !== 'BULK') throw new Refusal('FORBIDDEN', 'This role may only run BULK campaigns.');
}
