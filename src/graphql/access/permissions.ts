import { Caller } from '../../commands/caller';
import { Refusal } from '../../domain/refusal';
import { Role, ROLES } from '../../domain/vocabulary';

/** Whoever made a request: the holder of a key, or of a recipient token. */
export interface Principal {
  /** As recorded on events: `admin`, `key:ID` or `recipient:ID`. */
  actor: string;
  name: string;
  /** Null for a recipient token. */
  role: Role | null;
  /** Set for a recipient token. */
  recipientId?: string;
  /** Of the key itself, or of the key that issued the token. */
  keyHash: string;
  /** Whether the credential still stands, for a connection that outlives its first check. */
  isValid(): Promise<boolean>;
}

const RECIPIENT_TOKEN = 'RECIPIENT_TOKEN';

const HOLDERS = {
  readSelf: [...ROLES, RECIPIENT_TOKEN],
  readCategories: [...ROLES, RECIPIENT_TOKEN],
  readTemplates: ['ADMIN', 'SENDER', 'MARKETER', 'AUDITOR'],
  editTemplates: ['ADMIN', 'MARKETER'],
  send: ['ADMIN', 'SENDER'],
  readNotifications: ['ADMIN', 'SENDER', 'AUDITOR'],
  readRecipients: ['ADMIN', 'SENDER', 'AUDITOR'],
  manageRecipients: ['ADMIN', 'SENDER'],
  importRecipients: ['ADMIN', 'SENDER'],
  countAudiences: ['ADMIN', 'MARKETER', 'AUDITOR'],
  runCampaigns: ['ADMIN', 'MARKETER'],
  readJobs: ['ADMIN', 'MARKETER', 'AUDITOR', 'VIEWER'],
  readHealth: ['ADMIN', 'MARKETER', 'AUDITOR', 'VIEWER'],
  audit: ['ADMIN', 'AUDITOR'],
  administer: ['ADMIN'],
} as const;

export type Permission = keyof typeof HOLDERS;

export function may({ role }: Principal, permission: Permission): boolean {
  return (HOLDERS[permission] as readonly string[]).includes(role ?? RECIPIENT_TOKEN);
}

/** `action` completes the sentence "The role X may not ...". */
export function forbidden({ role }: Principal, action: string): Refusal {
  return new Refusal('FORBIDDEN', `${role ? `The role ${role}` : 'This recipient token'} may not ${action}.`);
}

export function callerOf({ actor, role }: Principal): Caller {
  return { actor, marketingOnly: role === 'MARKETER' };
}
