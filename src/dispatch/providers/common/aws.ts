import type { SNSClientConfig } from '@aws-sdk/client-sns';
import { z } from 'zod';
import { Outcome } from '../../../domain/message';
import { ProviderSettings } from '../provider';
import { httpUrl, token } from './fields';
import { createHttpClient, Reply } from './http';
import { isSuccess } from './outcomes';

export const awsFields = {
  region: token.refine((region) => /^[a-z]{2}(-[a-z]+)+-\d+$/.test(region), 'must be like eu-west-1'),
  accessKeyId: token,
  secretAccessKey: token,
  baseUrl: httpUrl.optional(),
};

export function awsOrigin(service: string, region: string): string {
  return `https://${service}.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
}

interface Aws {
  config: Omit<SNSClientConfig, 'logger'>;
  outcomeOf(call: Promise<{ MessageId?: string }>): Promise<Outcome>;
  close(): Promise<void>;
}

/** Carries an outcome out through the SDK. */
class NotAccepted extends Error {
  constructor(readonly outcome: Outcome) {
    super(outcome.kind);
  }
}

/** The SDK writes and signs requests. Our transport sends them, since only it knows whether a failed one had left. */
export async function connectAws(
  service: string,
  settings: ProviderSettings & z.infer<z.ZodObject<typeof awsFields>>,
  readFailure: (reply: Reply) => Outcome,
): Promise<Aws> {
  const { region, accessKeyId, secretAccessKey, baseUrl = awsOrigin(service, region) } = settings;
  const http = await createHttpClient({ ...settings, baseUrl: new URL(baseUrl).origin });
  return {
    // Whatever is left unset here, the SDK looks for in the environment, in ~/.aws or at the metadata service.
    config: {
      region,
      endpoint: baseUrl.replace(/\/+$/, ''),
      credentials: { accessKeyId, secretAccessKey },
      maxAttempts: 1,
      retryMode: 'standard',
      defaultsMode: 'standard',
      useFipsEndpoint: false,
      useDualstackEndpoint: false,
      defaultUserAgentProvider: async () => [['tidings']],
      streamCollector: async (body: Buffer) => body,
      requestHandler: {
        async handle({ path, headers, body }: { path: string; headers: Record<string, string>; body?: string }) {
          const result = await http.call({ path, headers, body }, (reply) =>
            isSuccess(reply) ? reply : readFailure(reply),
          );
          if ('kind' in result) throw new NotAccepted(result);
          return { response: { statusCode: result.status, headers: {}, body: result.body } };
        },
      },
    },
    outcomeOf: (call) =>
      call.then(
        ({ MessageId }): Outcome =>
          MessageId ? { kind: 'ACCEPTED', reference: MessageId } : { kind: 'UNKNOWN', detail: 'No message id came' },
        (error: Error): Outcome =>
          error instanceof NotAccepted ? error.outcome : { kind: 'UNKNOWN', detail: error.message },
      ),
    close: http.close,
  };
}
