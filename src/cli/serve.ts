import { isSandboxed } from '../projections/service';
import { App, startApp } from './app';
import { superviseChild } from './child';
import { dutiesOf, splitDuties } from './duties';
import { parseSettings, Settings } from './settings';
import { stopWithin, untilSignalled } from './stopping';

export interface ServeOptions {
  roles?: string;
  lanes?: string;
  hold?: boolean;
}

const FIRST_REQUEST = JSON.stringify({
  query: `mutation {
    createTemplate(input: {id: "hello", category: "transactional", contents: [{channel: EMAIL, subject: "Hello", body: "It works."}]}) { version }
    sendNotification(input: {templateId: "hello", recipientId: "me", channel: EMAIL, to: "me@example.com"}) { notificationId }
  }`.replace(/\s+/g, ' '),
});

function greeting({ url, service }: App, { stores, adminKeySource }: Settings, hold?: boolean): string {
  const fromFile = adminKeySource !== 'TIDINGS_ADMIN_KEY';
  const key = fromFile ? `$(cat '${adminKeySource.replace(/'/g, "'\\''")}')` : '$TIDINGS_ADMIN_KEY';
  const sandbox = isSandboxed(service.setup);
  const body = sandbox ? FIRST_REQUEST : JSON.stringify({ query: '{ providers { name channel breaker } }' });
  return [
    `Tidings is running at ${url} (${stores.size}${sandbox ? ', sandbox: messages are captured, not sent' : ''})`,
    `The admin key is in ${adminKeySource}. Open the address above for the console, or try:`,
    '',
    `  curl ${url}/graphql -H "Authorization: Bearer ${key}" -H 'Content-Type: application/json' \\`,
    `    -d '${body}'`,
    '',
    ...(hold ? ['Sending is held. Resume the lanes in the console, or with setLanesPaused(paused: false).', ''] : []),
  ].join('\n');
}

export async function serve({ hold, ...wanted }: ServeOptions): Promise<void> {
  const signalled = untilSignalled();
  const [duties, settings] = [dutiesOf(wanted), parseSettings(process.env)];
  const embedded = settings.stores.size === 'embedded';
  if (embedded && (wanted.roles !== undefined || wanted.lanes !== undefined)) {
    const everything = JSON.stringify(duties) === JSON.stringify(dutiesOf({}));
    if (!everything)
      throw new Error(
        '--roles and --lanes need DATABASE_URL, AMQP_URL and REDIS_URL: embedded, one process does everything.',
      );
  }
  const { own, children } = embedded ? { own: duties, children: [] } : splitDuties(duties);
  const app = await startApp(settings, { duties: own, hold });
  const supervised = children.map((child) => superviseChild(child, new URL(app.url).port, app.service.logger));
  if (duties.api) process.stdout.write(`${greeting(app, settings, hold)}\n`);
  app.service.logger.info(
    { url: app.url, size: settings.stores.size, roles: wanted.roles, lanes: wanted.lanes },
    'Started',
  );

  await signalled;
  app.service.logger.info('Stopping once calls in flight are recorded');
  await stopWithin(settings, () => Promise.all([app, ...supervised].map(({ stop }) => stop())));
}
