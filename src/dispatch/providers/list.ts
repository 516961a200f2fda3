import { apns } from './apns';
import { fcm } from './fcm';
import { infobip } from './infobip';
import { mailgun } from './mailgun';
import { messagebird } from './messagebird';
import { msg91 } from './msg91';
import { onesignal } from './onesignal';
import { ProviderType } from './provider';
import { resend } from './resend';
import { sendgrid } from './sendgrid';
import { ses } from './ses';
import { smtp } from './smtp';
import { sns } from './sns';
import { twilio } from './twilio';

/** By their `type` in the providers file. */
export const PROVIDER_TYPES: Record<string, ProviderType> = {
  sendgrid,
  smtp,
  ses,
  mailgun,
  resend,
  twilio,
  sns,
  messagebird,
  infobip,
  msg91,
  fcm,
  apns,
  onesignal,
};
