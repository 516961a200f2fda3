import pino from 'pino';

export type Logger = pino.Logger;

/** Drivers attach statements and values to their errors, and those may be personal, so only these fields are kept. */
function describeError(error: Error & { code?: unknown }): object {
  return { type: error.name, code: error.code, message: error.message, stack: error.stack };
}

/** JSON lines, by default on standard error. Log ids and codes, never addresses, variables or provider text. */
export function createLogger(level: string, destination: pino.DestinationStream = pino.destination(2)): Logger {
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
    },
    destination,
  );
}
