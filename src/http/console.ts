import { join } from 'node:path';
import sirv from 'sirv';
import { notFound, only, Route, send } from './respond';

/** This file is two levels below the package's root, in `src` and in `dist` alike. */
const BUILT_CONSOLE = join(__dirname, '..', '..', 'dist', 'console');

/** File names here carry a hash of their content. */
const ASSETS = '/assets/';

/** Email previews are `srcdoc` frames, which inherit this policy; they are why inline styles and `data:` are allowed. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "font-src 'self' data:",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');

const NOT_BUILT = 'The Tidings console has not been built. Run "npm run build". The API is at /graphql.\n';

/** Safari before 15.4 does not count a WebSocket to the page's own host as `'self'`. */
function policyFor(host = ''): string {
  return `${POLICY}; connect-src 'self'${/^[\w.:-]+$/.test(host) ? ` ws://${host} wss://${host}` : ''}`;
}

export function consoleRoute(folder = BUILT_CONSOLE): Route {
  // `dev` looks files up per request. With a list made at start, a file removed by a new build would end the process.
  const serve = sirv(folder, {
    dev: true,
    etag: true,
    setHeaders(response, path) {
      if (path.startsWith(ASSETS)) response.setHeader('cache-control', 'public, max-age=31536000, immutable');
    },
  });

  return only(['GET', 'HEAD'], (request, response, path) => {
    response.setHeader('content-security-policy', policyFor(request.headers.host));
    response.setHeader('x-content-type-options', 'nosniff');
    response.setHeader('referrer-policy', 'no-referrer');
    // sirv throws on a range that runs backwards, and nothing here is large enough to need one.
    delete request.headers.range;
    serve(request, response, () => {
      if (path.startsWith(ASSETS)) return notFound(response);
      request.url = '/';
      serve(request, response, () => send(response, 404, { 'content-type': 'text/plain; charset=utf-8' }, NOT_BUILT));
    });
  });
}
