import { Kind } from './system';

export interface Options {
  scale: number;
  recipients?: number;
  only?: Kind[];
  baselineCap: number;
  capAll?: boolean;
  perCall: number;
  concurrency?: number;
  idleSeconds: number;
  stages?: string[];
}

export const recipientsOf = ({ recipients, scale }: Options, usual: number) => recipients ?? Math.ceil(usual * scale);

/** For the suites that have no baseline. */
export const sizesOf = ({ only = ['tidings'] }: Options) => only.filter((kind) => kind !== 'baseline');
