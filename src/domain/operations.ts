import { JobProgress } from './job-progress';
import { Refusal } from './refusal';
import { SuppressionFact } from './suppression';
import { Channel, Json, Lane, laneName, Role } from './vocabulary';

export const apiKeyStream = (id: string): string => `apikey-${id}`;
export const holdStream = (subject: string): string => `hold-${subject}`;
/** For facts that stand alone: nothing is ever decided from such a stream. */
export const noteStream = (id: string): string => `note-${id}`;

export type ApiKeyEvent =
  | { type: 'ApiKeyCreated'; keyId: string; name: string; role: Role; hash: string; ratePerSecond?: number }
  | { type: 'ApiKeyRevoked'; keyId: string };

export type ApiKeyState = 'UNKNOWN' | 'ACTIVE' | 'REVOKED';

export function evolveApiKey(_state: ApiKeyState, event: ApiKeyEvent): ApiKeyState {
  return event.type === 'ApiKeyCreated' ? 'ACTIVE' : 'REVOKED';
}

export function revokeApiKey(state: ApiKeyState, keyId: string): ApiKeyEvent[] {
  if (state === 'UNKNOWN') throw new Refusal('UNKNOWN_API_KEY', `id "${keyId}" names no API key.`);
  return state === 'REVOKED' ? [] : [{ type: 'ApiKeyRevoked', keyId }];
}

/** A hold is a paused lane or a disabled provider. */
export type HoldEvent = { type: 'Held' | 'Released'; subject: string; reason?: string };

export const laneHold = (lane: Lane): string => `lane:${laneName(lane)}`;
export const providerHold = (name: string): string => `provider:${name}`;

export function setHold(held: boolean, subject: string, wanted: boolean, reason?: string): HoldEvent[] {
  return held === wanted ? [] : [{ type: wanted ? 'Held' : 'Released', subject, reason }];
}

/** Says who acted on which filter; each batch records what became of its own items. */
export interface DeadLettersCleared {
  type: 'DeadLettersReplayed' | 'DeadLettersDiscarded';
  filter: Json;
  count: number;
}

/** Precedes the removal of batches, and carries what a rebuild would have learnt from them. */
export interface Retired {
  type: 'Retired';
  batchIds: string[];
  job?: {
    id: string;
    page: number;
    reached: Partial<Record<Channel, string[]>>;
    progress: JobProgress;
    settledAt: number;
  };
  suppressions: SuppressionFact[];
}
