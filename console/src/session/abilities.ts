import type { Role } from '../generated/graphql';

/** Decides only what is shown. The server checks every request for itself. */
const ROLES_WITH = {
  seeHealth: ['ADMIN', 'MARKETER', 'AUDITOR', 'VIEWER'],
  seeJobs: ['ADMIN', 'MARKETER', 'AUDITOR', 'VIEWER'],
  seeTemplates: ['ADMIN', 'SENDER', 'MARKETER', 'AUDITOR'],
  seePeople: ['ADMIN', 'SENDER', 'AUDITOR'],
  audit: ['ADMIN', 'AUDITOR'],
  market: ['ADMIN', 'MARKETER'],
  send: ['ADMIN', 'SENDER'],
  administer: ['ADMIN'],
  explore: ['ADMIN', 'SENDER', 'MARKETER', 'AUDITOR', 'VIEWER'],
} as const;

export type Ability = keyof typeof ROLES_WITH;

export function roleCan(role: Role, ability: Ability): boolean {
  return (ROLES_WITH[ability] as readonly Role[]).includes(role);
}

export const ROLE_SUMMARIES: Record<Role, string> = {
  VIEWER: 'Sees campaigns, totals and health, and no personal data.',
  MARKETER: 'Writes templates and runs bulk campaigns in categories that honour opt-outs.',
  SENDER: 'Sends notifications and manages recipients.',
  AUDITOR: 'Reads everything, history included, and changes nothing.',
  ADMIN: 'Does everything, including keys, replay and erasure.',
};
