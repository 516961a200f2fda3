import { describe, expect, it } from 'vitest';
import { SIMULATORS } from '../simulators';
import { Type, useProviders } from './harness';

const { start } = useProviders();

const twilio = (code: number) => ({ code, message: 'Refused' });
const fcm = (message: string, errorCode?: string) => ({ error: { message, details: [{ errorCode }] } });

/** A status, a body, and the kind of outcome with its reason where that matters. */
const REPLIES: Partial<Record<Type, [number, unknown, string][]>> = {
  twilio: [
    [400, twilio(21610), 'ADDRESS STOP'],
    [400, twilio(21614), 'ADDRESS INVALID_ADDRESS'],
    [400, twilio(21408), 'ACCOUNT COUNTRY_NOT_ENABLED'],
    [400, twilio(21606), 'ACCOUNT'],
    [400, twilio(21611), 'THROTTLED'],
    [400, twilio(99999), 'CONTENT'],
  ],
  sendgrid: [
    [400, { errors: [{ field: 'from.email', message: 'Invalid' }] }, 'ACCOUNT'],
    [400, { errors: [{ field: 'reply_to.email', message: 'Invalid' }] }, 'CONTENT'],
    [400, { errors: [{ field: 'personalizations.9.to.0.email', message: 'Invalid' }] }, 'CONTENT'],
    [403, { errors: [{ field: 'from', message: 'Not a verified sender' }] }, 'ACCOUNT'],
  ],
  smtp: [
    [550, '5.1.1 <sender@example.com>: Recipient address rejected: User unknown in relay recipient table', 'ADDRESS'],
    [550, 'No such user here', 'ADDRESS HARD_BOUNCE'],
    [501, '5.1.3 Bad recipient address syntax', 'ADDRESS INVALID_ADDRESS'],
    [550, '5.1.1 <hello@example.com>: Sender address rejected: User unknown', 'ACCOUNT'],
    [550, '5.7.1 Unable to relay', 'ACCOUNT'],
    [553, 'Relaying denied', 'ACCOUNT'],
    [454, '4.7.1 Relay access denied', 'ACCOUNT'],
    [530, '5.7.0 Authentication required', 'ACCOUNT'],
    [550, '5.7.1 Refused by policy', 'CONTENT RECIPIENT_REFUSED'],
    [550, 'Mailbox unavailable', 'CONTENT RECIPIENT_REFUSED'],
    [552, '5.2.2 Mailbox full', 'CONTENT RECIPIENT_REFUSED'],
    [450, '4.1.1 User unknown', 'RETRY'],
    [421, '4.7.0 Too many connections', 'THROTTLED'],
  ],
  ses: [
    [400, { message: 'Email address is not verified.' }, 'ACCOUNT'],
    [200, {}, 'UNKNOWN'],
  ],
  sns: [
    [400, '<Code>OptInRequired</Code>', 'ACCOUNT'],
    [429, '<Code>Throttled</Code>', 'THROTTLED'],
    [200, 'Welcome', 'UNKNOWN'],
  ],
  mailgun: [
    [400, { message: "'from' parameter is not a valid address." }, 'ACCOUNT'],
    [200, 'Welcome', 'UNKNOWN'],
  ],
  resend: [
    [429, { name: 'daily_quota_exceeded', message: 'Quota' }, 'ACCOUNT'],
    [409, { name: 'concurrent_idempotent_requests', message: 'In progress' }, 'UNKNOWN'],
    [422, { name: 'validation_error', message: 'Invalid `to` field. Use our testing address.' }, 'CONTENT'],
  ],
  messagebird: [
    [422, { errors: [{ code: 25, description: 'Not enough balance' }] }, 'ACCOUNT'],
    [422, { errors: ['recipients', 'originator'].map((parameter) => ({ code: 9, parameter })) }, 'ACCOUNT'],
  ],
  infobip: [[200, { messages: [] }, 'UNKNOWN']],
  msg91: [
    [200, { type: 'error', message: 'Insufficient balance' }, 'ACCOUNT'],
    [200, 'Welcome', 'UNKNOWN'],
  ],
  fcm: [
    [
      400,
      fcm('The registration token is not a valid FCM registration token', 'INVALID_ARGUMENT'),
      'ADDRESS DEAD_TOKEN',
    ],
    [404, fcm('Requested entity was not found.'), 'ACCOUNT'],
    [401, fcm('Auth error from APNs', 'THIRD_PARTY_AUTH_ERROR'), 'ACCOUNT THIRD_PARTY_AUTH_ERROR'],
    [403, fcm('SenderId mismatch', 'SENDER_ID_MISMATCH'), 'ACCOUNT SENDER_ID_MISMATCH'],
  ],
  apns: [
    [400, { reason: 'BadDeviceToken' }, 'CONTENT TOKEN_REJECTED'],
    [400, { reason: 'BadTopic' }, 'ACCOUNT'],
    [403, { reason: 'ExpiredProviderToken' }, 'RETRY'],
  ],
  onesignal: [
    [200, { id: '', errors: ['All included players are not subscribed'] }, 'CONTENT NOT_SUBSCRIBED'],
    [200, 'Welcome', 'UNKNOWN'],
  ],
};

const FROM_A_GATEWAY: [number, unknown, string][] = [
  [502, '<html>Bad gateway</html>', 'RETRY PROVIDER_ERROR'],
  [504, '<html>Gateway timeout</html>', 'UNKNOWN'],
  [404, '<html>Not found</html>', 'ACCOUNT'],
  [301, '', 'ACCOUNT'],
];

for (const type of Object.keys(SIMULATORS) as Type[]) {
  describe(type, () => {
    it('maps each reply to its outcome', async () => {
      const { simulator, sendOne } = await start(type);
      for (const [status, body, expected] of [...(REPLIES[type] ?? []), ...(type === 'smtp' ? [] : FROM_A_GATEWAY)]) {
        simulator.script = () => ({ status, body });
        const [kind, reason] = expected.split(' ');
        expect(await sendOne(), `${status} ${JSON.stringify(body)}`).toMatchObject({ kind, ...(reason && { reason }) });
      }
    });

    if (type !== 'smtp') {
      it('passes on Retry-After, as seconds or a date', async () => {
        const { simulator, sendOne } = await start(type);
        simulator.script = () => ({ status: 429, headers: { 'Retry-After': '7' } });
        expect(await sendOne()).toMatchObject({ kind: 'THROTTLED', retryAfterMs: 7000 });
        simulator.script = () => ({ status: 503, headers: { 'Retry-After': 'Fri, 01 Jan 2100 00:00:00 GMT' } });
        expect(await sendOne()).toMatchObject({ kind: 'RETRY', retryAfterMs: 3_600_000 });
      });
    }
  });
}
