import { afterAll, beforeAll } from 'vitest';
import { createEventStoreLog } from '../../src/platform/log/eventstore-log';
import { createLogger } from '../../src/platform/logger';
import { FreshEventStore, freshEventStore } from '../support/eventstore';
import { describeEventLog } from './event-log.contract';

const logger = createLogger('silent');
let store: FreshEventStore;

beforeAll(async () => {
  store = await freshEventStore();
  console.info(`EventStoreDB under test: ${store.real ? 'a real server' : 'the double'}`);
});
afterAll(() => store?.dispose());

describeEventLog('an empty EventStoreDB', () => createEventStoreLog({ url: store.url, logger }));

const url = process.env.EVENTSTORE_URL;
if (url) describeEventLog('the server at EVENTSTORE_URL', () => createEventStoreLog({ url, logger }));
