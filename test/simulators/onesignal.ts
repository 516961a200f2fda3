import { jsonOf, startHttpSimulator } from './http-simulator';
import { nextId, RawReply, SimulatorOptions } from './simulator';

const APP_ID = '00000000-0000-4000-8000-000000000000';
const API_KEY = 'simulated-rest-key';
const UUID = /^[0-9a-f]{8}-[0-9a-f]{4}-[34][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;

const error = (status: number, message: string) => ({ status, body: { errors: [message] } });

const REFUSALS = {
  ERROR: error(503, 'Service unavailable'),
  THROTTLE: { ...error(429, 'Rate limit exceeded'), headers: { 'retry-after': '1' } },
  UNAUTHORIZED: error(400, 'The Authorization header needs a valid REST API key'),
  BAD_ADDRESS: { status: 200, body: { id: '', errors: { invalid_player_ids: ['player'] } } },
  BAD_CONTENT: error(400, 'Message Notifications must have English language content'),
  STOP: { status: 200, body: { id: '', errors: ['All included players are not subscribed'] } },
};

export function startOneSignal(options: SimulatorOptions = {}) {
  const replies = new Map<string | undefined, RawReply>();
  return startHttpSimulator(
    {
      type: 'onesignal',
      fields: () => ({ appId: APP_ID, apiKey: API_KEY }),
      path: /^\/api\/v1\/notifications$/,
      isAuthorised: ({ headers }) => headers.authorization === `Basic ${API_KEY}`,
      read(request) {
        const { app_id, include_player_ids, external_id, headings, contents, ttl, collapse_id, ...push } =
          jsonOf(request);
        if (app_id !== APP_ID) return error(400, 'app_id not found');
        if (!contents?.en) return REFUSALS.BAD_CONTENT;
        if (external_id && !UUID.test(external_id)) return error(400, 'external_id must be a UUID');
        if (ttl > 2_419_200 || include_player_ids.length > 2000) return error(400, 'Over a limit');
        const { notificationId, link: _link, ...data } = push.data ?? {};
        const content = { subject: headings?.en, text: contents.en, link: push.url, data, collapseKey: collapse_id };
        const sent = { notificationId, ttlSeconds: ttl, idempotencyKey: external_id, headers: {}, reference: nextId() };
        return replies.get(external_id) ?? include_player_ids.map((to: string) => ({ to, ...content, ...sent }));
      },
      isAddress: (to) => to !== '',
      refuse: (answer) => REFUSALS[answer],
      accept([{ reference, idempotencyKey }]) {
        const reply = { status: 200, body: { id: reference, recipients: 1 } };
        if (idempotencyKey) replies.set(idempotencyKey, reply);
        return reply;
      },
    },
    options,
  );
}
