import { execFileSync } from 'node:child_process';
import { sign } from 'node:crypto';
import { AWS_ACCOUNT, isSignedFor } from './aws';
import { jsonOf, jsonWebhook, startHttpSimulator } from './http-simulator';
import { readMime } from './mime';
import { isEmailAddress, nextId, Report, Simulator, SimulatorOptions } from './simulator';

const TOPIC_ARN = `arn:aws:sns:${AWS_ACCOUNT.region}:000000000000:feedback`;
const CERTIFICATE_PATH = '/SimpleNotificationService-simulated.pem';

const error = (status: number, type: string, message: string) => ({
  status,
  headers: { 'x-amzn-errortype': type },
  body: { message },
});

const REFUSALS = {
  ERROR: error(503, 'ServiceUnavailable', 'Service unavailable'),
  THROTTLE: error(429, 'TooManyRequestsException', 'Maximum sending rate exceeded.'),
  UNAUTHORIZED: error(403, 'InvalidSignatureException', 'The signature does not match.'),
  BAD_ADDRESS: error(400, 'BadRequestException', 'Illegal address'),
  BAD_CONTENT: error(400, 'MessageRejected', 'Invalid content'),
};

let identity: string | undefined;

/** A private key and its certificate, in PEM. Node cannot make a certificate. */
function signingIdentity() {
  const command = 'req -x509 -newkey rsa:2048 -nodes -keyout - -days 2 -subj /CN=simulator';
  return (identity ??= execFileSync('openssl', command.split(' '), { encoding: 'utf8', stdio: 'pipe' }));
}

/** It is also the SNS endpoint that serves the signing certificate and confirms subscriptions. */
export async function startSes(options: SimulatorOptions = {}) {
  const fetched: string[] = [];

  function signSns(fields: Record<string, string>, version = '1') {
    const signed: Record<string, string> = {
      Type: 'Notification',
      MessageId: nextId(),
      TopicArn: TOPIC_ARN,
      Timestamp: new Date().toISOString(),
      ...fields,
    };
    const names = Object.keys(signed).sort();
    const text = Buffer.from(names.map((name) => `${name}\n${signed[name]}\n`).join(''));
    return jsonWebhook({
      ...signed,
      SignatureVersion: version,
      Signature: sign(version === '1' ? 'sha1' : 'sha256', text, signingIdentity()).toString('base64'),
      SigningCertURL: simulator.entry.baseUrl + CERTIFICATE_PATH,
    });
  }

  const simulator: Simulator = await startHttpSimulator(
    {
      type: 'ses',
      fields: (snsBaseUrl) => ({ ...AWS_ACCOUNT, from: 'hello@example.com', topicArns: [TOPIC_ARN], snsBaseUrl }),
      path: /^\/v2\/email\/outbound-emails$/,
      other({ url }) {
        fetched.push(url);
        if (url.startsWith('/?Action=ConfirmSubscription&'))
          return { status: 200, body: '<ConfirmSubscriptionResponse/>' };
        if (url !== CERTIFICATE_PATH) return undefined;
        return { status: 200, body: signingIdentity().replace(/^[^]*(?=-----BEGIN CERTIFICATE)/, '') };
      },
      isAuthorised: (request) => isSignedFor('ses', request),
      async read(request) {
        const { Destination, Content, EmailTags = [] } = jsonOf(request);
        const raw = Buffer.from(Content.Raw.Data, 'base64');
        if (raw.length > 10 * 1024 * 1024 || Destination.ToAddresses.length > 50) return REFUSALS.BAD_CONTENT;
        if (EmailTags.some(({ Name, Value }: any) => !/^[\w-]{1,256} [\w-]{1,256}$/.test(`${Name} ${Value}`))) {
          return error(400, 'BadRequestException', 'Invalid tag');
        }
        const notificationId = EmailTags.find(({ Name }: any) => Name === 'notification_id')?.Value;
        const mail = { ...(await readMime(raw)), notificationId, reference: `id-${nextId()}` };
        return Destination.ToAddresses.map((to: string) => ({ ...mail, to }));
      },
      isAddress: isEmailAddress,
      refuse: (answer) => REFUSALS[answer === 'STOP' ? 'BAD_ADDRESS' : answer],
      accept: ([{ reference }]) => ({ status: 200, body: { MessageId: reference } }),
      webhooks: (reports) => reports.map((report) => signSns({ Message: JSON.stringify(feedbackOf(report)) })),
    },
    options,
  );
  return Object.assign(simulator, { signSns, fetched });
}

function feedbackOf({ kind, message: { to, reference, notificationId }, at = Date.now() }: Report) {
  const mail = { messageId: reference ?? nextId(), destination: [to], tags: { notification_id: [notificationId] } };
  const timestamp = new Date(at).toISOString();
  const recipients = [{ emailAddress: to }];
  if (kind === 'DELIVERED') return { eventType: 'Delivery', mail, delivery: { timestamp, recipients: [to] } };
  if (kind === 'COMPLAINT')
    return { eventType: 'Complaint', mail, complaint: { timestamp, complainedRecipients: recipients } };
  const bounceType = kind === 'HARD_BOUNCE' ? 'Permanent' : 'Transient';
  return { eventType: 'Bounce', mail, bounce: { timestamp, bounceType, bouncedRecipients: recipients } };
}
