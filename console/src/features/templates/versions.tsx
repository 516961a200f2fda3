import { useState } from 'react';
import { Link } from 'react-router-dom';
import { useData } from '../../api/hooks';
import { StoredTemplateFragment, TemplateVersionDocument } from '../../generated/graphql';
import { links } from '../../lib/links';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Closable, Dialog, DialogButton } from '../../ui/dialog';
import { ErrorNotice } from '../../ui/states';
import { Time } from '../../ui/text';

const STEP = 10;

interface Props {
  template: StoredTemplateFragment;
}

function Version({
  template: { id, latestVersion },
  version,
  onClose,
}: Props & Closable & { version: number }): JSX.Element {
  const { data, error } = useData(TemplateVersionDocument, { id, version });
  const latest = version === latestVersion;
  return (
    <li className={latest ? 'tone-good' : 'tone-neutral'}>
      <div className="row">
        <Link to={links.template(id, latest ? undefined : version)} onClick={onClose}>
          Version {version}
        </Link>
        {latest && <Badge tone="good">In use</Badge>}
      </div>
      <small>
        {data?.template ? (
          <>
            <Time at={data.template.createdAt} /> by {data.template.createdBy}
          </>
        ) : (
          '…'
        )}
      </small>
      <ErrorNotice error={error} />
    </li>
  );
}

function Versions({ template, onClose }: Props & Closable): JSX.Element {
  const [shown, setShown] = useState(STEP);
  const versions = Array.from(
    { length: Math.min(shown, template.latestVersion) },
    (_, age) => template.latestVersion - age,
  );
  return (
    <Dialog title="Version history" onClose={onClose}>
      <p className="muted">To go back to a version, open it and save it as a new one.</p>
      <ol className="timeline">
        {versions.map((version) => (
          <Version key={version} {...{ template, version, onClose }} />
        ))}
      </ol>
      {shown < template.latestVersion && <Button onClick={() => setShown(shown + STEP)}>Show older</Button>}
    </Dialog>
  );
}

export function VersionsButton({ template }: Props): JSX.Element {
  return <DialogButton label="History">{(close) => <Versions template={template} onClose={close} />}</DialogButton>;
}
