import type { ReactNode } from 'react';
import { useData } from '../../api/hooks';
import { FirstRecipientDocument, FirstTemplateDocument } from '../../generated/graphql';
import { useSession } from '../../session/session';
import { LinkButton } from '../../ui/button';
import { Icon } from '../../ui/icon';
import { Card } from '../../ui/layout';
import { SendButton } from '../notifications/send-dialog';
import { ProfileButton } from '../recipients/profile-dialog';

interface StepProps {
  number: number;
  title: string;
  done?: boolean;
  action?: ReactNode;
  children: ReactNode;
}

function Step({ number, title, done, action, children }: StepProps): JSX.Element {
  return (
    <li>
      <span className={`step tone-${done ? 'good' : 'neutral'}`}>{done ? <Icon name="check" /> : number}</span>
      <h3>
        {title}
        {done && <span className="visually-hidden"> (done)</span>}
      </h3>
      <p className="muted">{children}</p>
      {!done && action}
    </li>
  );
}

export function FirstRunGuide(): JSX.Element {
  const { can, viewer } = useSession();
  const [template] = useData(FirstTemplateDocument, {}).data?.templates.nodes ?? [];
  const [recipient] = useData(FirstRecipientDocument, {}, { pause: !can('seePeople') }).data?.recipients.nodes ?? [];
  return (
    <Card title="Send your first message">
      <ol className="guide">
        <Step
          number={1}
          title="Write a template"
          done={Boolean(template)}
          action={
            can('market') && (
              <LinkButton kind="primary" to="/templates/new?from=guide">
                Write a template
              </LinkButton>
            )
          }
        >
          Start from a ready welcome email and make it yours.
        </Step>
        <Step
          number={2}
          title="Add a recipient"
          done={Boolean(recipient)}
          action={can('send') && <ProfileButton kind={template ? 'primary' : 'plain'} />}
        >
          Begin with yourself. You can import everyone else from a CSV file later.
        </Step>
        <Step
          number={3}
          title="Send it"
          action={
            can('send') && (
              <SendButton
                kind="primary"
                disabled={!template || !recipient}
                templateId={template?.id}
                recipientId={recipient?.id}
              />
            )
          }
        >
          {viewer.sandbox ? (
            <>
              It lands in the outbox. To reach real people, name a providers file in <code>TIDINGS_PROVIDERS</code>.
            </>
          ) : (
            'It goes out through your provider, and you can follow it here.'
          )}
        </Step>
      </ol>
    </Card>
  );
}
