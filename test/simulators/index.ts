import { startSendGrid } from './sendgrid';
import { startSmtp } from './smtp';
import { startTwilio } from './twilio';

export * from './simulator';
export { startSendGrid, startSmtp, startTwilio };

/** By provider type. */
export const SIMULATORS = {
  sendgrid: startSendGrid,
  smtp: startSmtp,
  twilio: startTwilio,
};
