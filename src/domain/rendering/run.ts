import { LIMITS } from '../limits';
import { Channel, JsonObject } from '../vocabulary';
import { RenderFailure } from './failure';

export interface TemplateUser {
  id: string;
  name?: string;
  email?: string;
  phone?: string;
  locale?: string;
  timeZone?: string;
  attributes: JsonObject;
}

export interface RenderRequest {
  channel: Channel;
  user: TemplateUser;
  variables: JsonObject;
  unsubscribe?: { url: string; postalAddress?: string };
  /** Shows a mask wherever a secret variable would be printed. */
  masked?: boolean;
}

/** The value of an `each` or `with` block. */
export interface Frame {
  value: unknown;
  key?: string | number;
  index?: number;
  first?: boolean;
  last?: boolean;
}

/** Fixed text, or the index of one of the run's `values`. */
export type Part = string | number;

export const UNSUBSCRIBE_SLOT = 0;
export const POSTAL_SLOT = 1;

/** The rendering of one message. */
export interface Run {
  readonly request: RenderRequest;
  readonly contentLocale: string | undefined;
  /** By depth of nesting. */
  readonly frames: Frame[];
  /** What was printed, unescaped. */
  readonly values: string[];
  /** Every choice made so far. Two runs of one content with the same route yield the same parts. */
  route: string;
  /** `user` with its attributes spread in, made when a template first asks for it. */
  wholeUser: object | undefined;
  steps: number;
  bytes: number;
}

export function startRun(request: RenderRequest, contentLocale: string | undefined): Run {
  const values = [request.unsubscribe?.url ?? '', request.unsubscribe?.postalAddress ?? ''];
  return { request, contentLocale, frames: [], values, wholeUser: undefined, route: '', steps: 0, bytes: 0 };
}

export function spend(run: Run, steps: number): void {
  run.steps += steps;
  if (run.steps > LIMITS.renderSteps) {
    throw new RenderFailure('RENDER_LIMIT', `Rendering takes more than ${LIMITS.renderSteps} steps.`);
  }
}

export function checkSize(bytes: number): void {
  if (bytes > LIMITS.renderedBytes) {
    throw new RenderFailure('RENDER_LIMIT', `The message is larger than ${LIMITS.renderedBytes} bytes.`);
  }
}
