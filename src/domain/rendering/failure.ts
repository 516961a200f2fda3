export type RenderFailureReason = 'MISSING_VALUE' | 'NO_CONTENT' | 'RENDER_LIMIT' | 'INVALID_VALUE';

/** A message that cannot be made. Its text names a path in the template and never a value, so it is safe to log. */
export class RenderFailure extends Error {
  constructor(readonly reason: RenderFailureReason, message: string) {
    super(message);
    this.name = 'RenderFailure';
  }
}

/** A fault in a template's source. */
export class SourceError extends Error {}
