import type { Condition, ConditionGroup, Operator } from '../../generated/graphql';
import { listOf, scalarOf } from '../../lib/values';

export const TESTS: Record<Operator | 'MISSING', string> = {
  EQ: 'is',
  NEQ: 'is not',
  IN: 'is one of',
  NOT_IN: 'is none of',
  CONTAINS: 'contains',
  GT: 'is above or after',
  GTE: 'is at least',
  LT: 'is below or before',
  LTE: 'is at most',
  WITHIN_DAYS: 'is within the last … days',
  EXISTS: 'is set',
  MISSING: 'is not set',
};

/** A condition as its form holds it. */
export interface Rule {
  attribute: string;
  test: keyof typeof TESTS;
  value: string;
}

export interface Rules {
  all: Rule[];
  anyOf: Rule[][];
}

export interface Audience {
  filter: Condition[];
  anyOf?: ConditionGroup[];
}

export const NEW_RULE: Rule = { attribute: '', test: 'EQ', value: '' };

export const takesValue = ({ test }: Rule): boolean => test !== 'EXISTS' && test !== 'MISSING';
export const takesList = ({ test }: Rule): boolean => test === 'IN' || test === 'NOT_IN';

export function conditionOf(rule: Rule): Condition {
  const attribute = rule.attribute.trim();
  if (rule.test === 'EXISTS' || rule.test === 'MISSING')
    return { attribute, op: 'EXISTS', value: rule.test === 'EXISTS' };
  return { attribute, op: rule.test, value: takesList(rule) ? listOf(rule.value) : scalarOf(rule.value) };
}

function isComplete(rule: Rule): boolean {
  const hasValue = takesList(rule) ? listOf(rule.value).length > 0 : rule.value.trim() !== '';
  return rule.attribute.trim() !== '' && (hasValue || !takesValue(rule));
}

/** Nothing while a rule is unfinished: leaving that rule out would widen the audience. */
export function audienceOf({ all, anyOf }: Rules): Audience | undefined {
  if (![...all, ...anyOf.flat()].every(isComplete)) return undefined;
  return {
    filter: all.map(conditionOf),
    anyOf: anyOf.length > 0 ? anyOf.map((group) => ({ all: group.map(conditionOf) })) : undefined,
  };
}
