import { jsonOf, jsonWebhook, startHttpSimulator } from './http-simulator';
import { nextId, Report, SimulatorOptions, WEBHOOK_SECRET } from './simulator';

const API_KEY = 'simulated-infobip-key';

function error(status: number, messageId: string) {
  return { status, body: { requestError: { serviceException: { messageId, text: messageId } } } };
}

const REFUSALS: Record<string, ReturnType<typeof error>> = {
  ERROR: error(500, 'GENERAL_ERROR'),
  THROTTLE: error(429, 'TOO_MANY_REQUESTS'),
  UNAUTHORIZED: error(401, 'UNAUTHORIZED'),
};

export function startInfobip(options: SimulatorOptions = {}) {
  return startHttpSimulator(
    {
      type: 'infobip',
      fields: () => ({ apiKey: API_KEY, from: 'Tidings', webhookSecret: WEBHOOK_SECRET }),
      path: /^\/sms\/2\/text\/advanced$/,
      isAuthorised: ({ headers }) => headers.authorization === `App ${API_KEY}`,
      read(request) {
        const { messages } = jsonOf(request);
        if (messages.some(({ validityPeriod: minutes }: any) => minutes < 1 || minutes > 2880))
          return error(400, 'BAD_REQUEST');
        return messages.flatMap(({ from, destinations, text, validityPeriod, callbackData, notifyUrl }: any) =>
          destinations.map(({ to, messageId = nextId() }: any) => ({
            ...{ to: `+${to}`, from, text, headers: {}, reference: messageId },
            ...{ ttlSeconds: validityPeriod * 60, notificationId: callbackData, callbackUrl: notifyUrl },
          })),
        );
      },
      isAddress: (to) => /^\+[1-9]\d{6,14}$/.test(to),
      refuse: (answer) => REFUSALS[answer] ?? error(400, 'BAD_REQUEST'),
      acceptsPartly: true,
      accept(messages, badAddresses) {
        const results = messages.map(({ to, reference }, index) => ({
          messageId: reference,
          to: to.slice(1),
          status: badAddresses.includes(index)
            ? { groupName: 'REJECTED', name: 'REJECTED_PREFIX_MISSING' }
            : { groupName: 'PENDING', name: 'PENDING_ACCEPTED' },
        }));
        // No order is promised.
        return { status: 200, body: { messages: results.reverse() } };
      },
      webhooks: (reports) => [jsonWebhook({ results: reports.map(resultOf) }, `secret=${WEBHOOK_SECRET}`)],
    },
    options,
  );
}

function resultOf({ kind, message, at = Date.now() }: Report) {
  const failure = kind === 'HARD_BOUNCE' ? 'EC_UNKNOWN_SUBSCRIBER' : 'EC_CALL_BARRED';
  return {
    messageId: message.reference ?? nextId(),
    to: message.to.slice(1),
    callbackData: message.notificationId,
    doneAt: new Date(at).toISOString().replace('Z', '+0000'),
    status: { groupName: kind === 'DELIVERED' ? 'DELIVERED' : 'UNDELIVERABLE' },
    error: kind === 'DELIVERED' ? { name: 'NO_ERROR', permanent: false } : { name: failure, permanent: true },
  };
}
