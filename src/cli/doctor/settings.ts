import { PeekedSettings, peekSettings } from '../peek-settings';
import { Environment, KEY_FILES, secretSetting, STORE_VARIABLE } from '../settings';
import { fault, Finding, note, ok } from './finding';

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

interface Reading {
  /** Without the variables that are at fault. */
  settings?: PeekedSettings;
  faults: Finding[];
}

/** An error begins with the variable's name, so each is set aside in turn to find the next. */
function readSettings(env: Environment): Reading {
  try {
    return { settings: peekSettings(env), faults: [] };
  } catch (error) {
    const { message } = error as Error;
    const [name] = message.split(' ');
    if (env[name] === undefined) return { faults: [fault('TIDINGS_DATA_DIR', `${message}. Let this user read it.`)] };
    const rest = readSettings({ ...env, [name]: undefined });
    // Setting one store aside makes the others look like an unsupported combination.
    const others = rest.faults.filter(({ text }) => !text.includes('cannot be used without'));
    return { settings: rest.settings, faults: [fault(name, message), ...others] };
  }
}

function checkKeys({ stores, secret, adminKey }: PeekedSettings, env: Environment): Finding[] {
  const keys = { TIDINGS_SECRET: secret, TIDINGS_ADMIN_KEY: adminKey };
  return (Object.keys(keys) as (keyof typeof keys)[]).flatMap((name) => {
    if (env[name]?.trim()) return [];
    if (stores.size !== 'embedded') return [fault(name, 'Set it, since DATABASE_URL is; try openssl rand -hex 32.')];
    if (secretSetting.optional().safeParse(keys[name]).success) return [];
    return [fault(name, `The file ${KEY_FILES[name]} in ${stores.dataDir} is damaged. Restore it from a backup.`)];
  });
}

function checkProviders({ providers, publicUrl, postalAddress }: PeekedSettings): Finding[] {
  const real = providers.filter(({ type }) => type !== 'sandbox');
  if (real.length === 0)
    return [note('Providers', 'The sandbox captures every message. To send, set TIDINGS_PROVIDERS to a file.')];
  const findings = [ok('Providers', providers.map(({ name, channel }) => `${name} (${channel})`).join(', '))];
  if (real.some(({ channel, countries }) => channel === 'SMS' && countries === undefined))
    findings.push(
      note('TIDINGS_SMS_COUNTRIES', 'SMS may go to any country. List yours, against fraud by SMS pumping.'),
    );
  const sendsEmail = real.some(({ channel }) => channel === 'EMAIL');
  const refused = 'Email in a category with opt-outs is refused without it.';
  const remedy = 'Set it to the https address at which recipients and providers reach Tidings.';

  if (publicUrl === undefined) {
    const text = `${sendsEmail ? refused : 'Receipts may not arrive without it.'} ${remedy}`;
    findings.push((sendsEmail ? fault : note)('TIDINGS_PUBLIC_URL', text));
  } else if (!publicUrl.startsWith('https:') || LOOPBACK.test(new URL(publicUrl).hostname)) {
    findings.push(note('TIDINGS_PUBLIC_URL', `It will do only for a trial. ${remedy}`));
  } else findings.push(ok('TIDINGS_PUBLIC_URL', new URL(publicUrl).origin));
  if (sendsEmail && postalAddress === undefined)
    findings.push(fault('TIDINGS_POSTAL_ADDRESS', `${refused} Set it to your postal address.`));
  return findings;
}

/** `settings` is absent when it is not known which stores are meant. */
export function checkSettings(env: Environment): { settings?: PeekedSettings; findings: Finding[] } {
  const { settings, faults } = readSettings(env);
  if (!settings) return { findings: faults };
  const atFault = (pattern: RegExp): boolean => faults.some(({ subject }) => pattern.test(subject));
  const storesKnown = !atFault(STORE_VARIABLE);
  const wrong = [...faults, ...(storesKnown ? checkKeys(settings, env) : [])];
  const providers = atFault(/^TIDINGS_PROVIDERS$/) ? [] : checkProviders(settings);
  const findings = [
    ...(wrong.length > 0 ? wrong : [ok('Settings', `for the ${settings.stores.size} size`)]),
    ...providers.filter(({ subject }) => !faults.some((found) => found.subject === subject)),
  ];
  return { settings: storesKnown ? settings : undefined, findings };
}
