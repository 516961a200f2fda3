import { startApns } from './apns';
import { startFcm } from './fcm';
import { startInfobip } from './infobip';
import { startMailgun } from './mailgun';
import { startMessageBird } from './messagebird';
import { startMsg91 } from './msg91';
import { startOneSignal } from './onesignal';
import { startResend } from './resend';
import { startSendGrid } from './sendgrid';
import { startSes } from './ses';
import { startSmtp } from './smtp';
import { startSns } from './sns';
import { startTwilio } from './twilio';

export * from './simulator';
export {
  startApns,
  startFcm,
  startInfobip,
  startMailgun,
  startMessageBird,
  startMsg91,
  startOneSignal,
  startResend,
  startSendGrid,
  startSes,
  startSmtp,
  startSns,
  startTwilio,
};

/** By provider type. */
export const SIMULATORS = {
  apns: startApns,
  fcm: startFcm,
  infobip: startInfobip,
  mailgun: startMailgun,
  messagebird: startMessageBird,
  msg91: startMsg91,
  onesignal: startOneSignal,
  resend: startResend,
  sendgrid: startSendGrid,
  ses: startSes,
  smtp: startSmtp,
  sns: startSns,
  twilio: startTwilio,
};
