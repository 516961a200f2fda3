import { createContext, useContext } from 'react';
import type { Role, ViewerQuery } from '../generated/graphql';
import type { Ability } from './abilities';

export interface Session {
  key: string;
  viewer: ViewerQuery['viewer'] & { role: Role };
  can(ability: Ability): boolean;
  signOut(): void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error('useSession needs a SessionGate above it.');
  return session;
}
