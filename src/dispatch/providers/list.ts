import { ProviderType } from './provider';
import { sendgrid } from './sendgrid';
import { smtp } from './smtp';
import { twilio } from './twilio';

/** By their `type` in the providers file. */
export const PROVIDER_TYPES: Record<string, ProviderType> = {
  sendgrid,
  smtp,
  twilio,
};
