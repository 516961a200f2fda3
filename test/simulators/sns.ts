import { AWS_ACCOUNT, isSignedFor } from './aws';
import { formOf, startHttpSimulator } from './http-simulator';
import { nextId, SimulatorOptions } from './simulator';

function error(status: number, code: string, message: string) {
  return {
    status,
    body: `<ErrorResponse><Error><Code>${code}</Code><Message>${message}</Message></Error></ErrorResponse>`,
  };
}

const REFUSALS = {
  ERROR: error(500, 'InternalError', 'Internal error'),
  THROTTLE: error(400, 'Throttling', 'Rate exceeded'),
  UNAUTHORIZED: error(403, 'SignatureDoesNotMatch', 'The signature does not match'),
  BAD_ADDRESS: error(400, 'InvalidParameter', 'Invalid parameter: PhoneNumber Reason: not valid to publish to'),
  BAD_CONTENT: error(400, 'InvalidParameter', 'Invalid parameter: Message too long'),
};

export function startSns(options: SimulatorOptions = {}) {
  return startHttpSimulator(
    {
      type: 'sns',
      fields: () => ({ ...AWS_ACCOUNT, from: 'Tidings' }),
      path: /^\/$/,
      isAuthorised: (request) => isSignedFor('sns', request),
      read(request) {
        const form = formOf(request);
        if (form.Action !== 'Publish') return error(400, 'InvalidAction', 'Unknown action');
        if (!form.Message || Buffer.byteLength(form.Message) > 1600) return REFUSALS.BAD_CONTENT;
        const senderAt = Object.keys(form).find((name) => form[name] === 'AWS.SNS.SMS.SenderID');
        const from = senderAt && form[senderAt.replace(/Name$/, 'Value.StringValue')];
        return [{ to: form.PhoneNumber, from, text: form.Message, headers: {}, reference: `id-${nextId()}` }];
      },
      isAddress: (to) => /^\+[1-9]\d{6,14}$/.test(to),
      refuse: (answer) => REFUSALS[answer === 'STOP' ? 'BAD_ADDRESS' : answer],
      accept: ([{ reference }]) => ({
        status: 200,
        body: `<PublishResponse><PublishResult><MessageId>${reference}</MessageId></PublishResult></PublishResponse>`,
      }),
    },
    options,
  );
}
