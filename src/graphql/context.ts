import { Caller } from '../commands/caller';
import { Service } from '../projections/service';
import { callerOf, Principal } from './access/permissions';

/** What every resolver is given. */
export interface Context {
  service: Service;
  principal: Principal;
  caller: Caller;
  version: string;
}

export function createContext(service: Service, principal: Principal, version: string): Context {
  return { service, principal, caller: callerOf(principal), version };
}
