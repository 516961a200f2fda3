import { useData } from '../../api/hooks';
import { RecipientDocument, RecipientQuery } from '../../generated/graphql';
import { displayValue, humanize } from '../../lib/format';
import { useAddress } from '../../lib/use-address';
import { useSession } from '../../session/session';
import { Card, Facts, Page, Tabs } from '../../ui/layout';
import { Loaded, Notice } from '../../ui/states';
import { RecipientHistory } from '../history/recipient-history';
import { NotificationResults } from '../notifications/notifications-page';
import { SendButton } from '../notifications/send-dialog';
import { SuppressionTable } from '../suppressions/suppression-table';
import { Devices } from './devices';
import { EraseButton } from './erase-button';
import { Preferences } from './preferences';
import { ProfileButton } from './profile-dialog';

type Recipient = NonNullable<RecipientQuery['recipient']>;
type Tab = 'profile' | 'preferences' | 'notifications' | 'history';

function Profile({ recipient }: { recipient: Recipient }): JSX.Element {
  const { can } = useSession();
  const { id, name, email, phone, locale, timeZone, devices } = recipient;
  const attributes = Object.entries((recipient.attributes ?? {}) as object);
  return (
    <div className="columns">
      <div className="stack loose">
        <Card title="Profile" actions={can('send') && <ProfileButton small profile={recipient} />}>
          <Facts
            facts={[
              ['ID', <code>{id}</code>],
              ['Name', name],
              ['Email', email],
              ['Phone', phone],
              ['Locale', locale],
              ['Time zone', timeZone],
            ]}
          />
        </Card>
        <Card title="Attributes">
          {attributes.length > 0 ? (
            <Facts facts={attributes.map(([key, value]) => [key, displayValue(value)])} />
          ) : (
            <p className="muted">None.</p>
          )}
        </Card>
      </div>
      <Devices recipientId={id} devices={devices} />
    </div>
  );
}

/** Someone erased has no profile, but still a history. */
function Person({ id, recipient }: { id: string; recipient?: Recipient }): JSX.Element {
  const { can } = useSession();
  const address = useAddress();
  const shown = {
    profile: Boolean(recipient),
    preferences: Boolean(recipient) || can('audit'),
    notifications: true,
    history: can('audit'),
  };
  const tabs = (Object.keys(shown) as Tab[]).filter((name) => shown[name]);
  const tab = address.oneOf('tab', tabs) ?? (recipient ? 'profile' : tabs[tabs.length - 1]);
  return (
    <Page
      title={recipient?.name || id}
      parent={['Recipients', '/recipients']}
      actions={
        <>
          {can('administer') && <EraseButton id={id} />}
          {recipient && can('send') && <SendButton kind="primary" recipientId={id} />}
        </>
      }
    >
      {!recipient && (
        <Notice>
          No profile has this id. The person was erased or never added; whatever the log still holds is below.
        </Notice>
      )}
      <Tabs
        label="Recipient"
        tabs={tabs.map((name) => [name, humanize(name)])}
        value={tab}
        onChange={(name) => address.set({ tab: name })}
      />
      {tab === 'profile' && recipient && recipient.suppressions.length > 0 && (
        <Card title="Suppressed addresses" flush>
          <SuppressionTable rows={recipient.suppressions} />
        </Card>
      )}
      {tab === 'profile' && recipient && <Profile recipient={recipient} />}
      {tab === 'preferences' && <Preferences recipientId={id} current={recipient?.consent} />}
      {tab === 'notifications' && <NotificationResults filter={{ recipientId: id }} />}
      {tab === 'history' && <RecipientHistory recipientId={id} />}
    </Page>
  );
}

export function RecipientPage(): JSX.Element {
  const id = useAddress().get('id');
  const result = useData(RecipientDocument, { id });
  return (
    <Loaded result={result}>
      {({ recipient }) => !result.outdated && <Person key={id} id={id} recipient={recipient ?? undefined} />}
    </Loaded>
  );
}
