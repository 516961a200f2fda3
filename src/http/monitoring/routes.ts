import { coalesce } from '../../platform/coalesce';
import { healthReports } from '../../projections/provider-health';
import { Service } from '../../projections/service';
import { only, Route, send, sendJson } from '../respond';
import { readReadiness } from './readiness';

const READS = ['GET', 'HEAD'];

/** These routes need no key, so however many ask at once, the stores are asked one time. */
function shared<Result>(read: () => Promise<Result>): (nothing: void) => Promise<Result> {
  return coalesce(async (callers) => new Array(callers.length).fill(await read()));
}

export function monitoringRoutes(service: Service, version: string): [string, Route][] {
  healthReports(service);
  const readiness = shared(() => readReadiness(service));
  const metrics = shared(async () => (await import('./metrics')).scrape(service, version));

  const alive: Route = (_request, response) => sendJson(response, 200, { status: 'alive' });
  const ready: Route = async (_request, response) => {
    const report = await readiness();
    sendJson(response, report.status === 'unavailable' ? 503 : 200, report);
  };
  const scraped: Route = async (_request, response) => {
    const { contentType, text } = await metrics();
    send(response, 200, { 'content-type': contentType }, text);
  };
  return [
    ['/healthz', only(READS, alive)],
    ['/readyz', only(READS, ready)],
    ['/metrics', only(READS, scraped)],
  ];
}
