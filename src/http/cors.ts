import { Route } from './respond';

const PREFLIGHT = {
  'access-control-allow-methods': 'GET, POST',
  'access-control-allow-headers':
    'authorization, content-type, apollo-require-preflight, apollographql-client-name, apollographql-client-version',
  'access-control-max-age': 7200,
};

/** Lets pages at the listed origins call a route. Keys travel in a header, so cookies are never allowed. */
export function withCors(origins: readonly string[], route: Route): Route {
  const listed = new Set(origins);
  return (request, response, path) => {
    const { origin } = request.headers;
    if (origin === undefined) return route(request, response, path);
    const allowed = listed.has(origin);
    response.setHeader('vary', 'origin');
    if (allowed) response.setHeader('access-control-allow-origin', origin);
    if (request.method !== 'OPTIONS') return route(request, response, path);
    return void response.writeHead(204, allowed ? PREFLIGHT : {}).end();
  };
}
