import { useState } from 'react';
import { announceChange, useTask } from '../../api/hooks';
import { useForm } from '../../lib/use-form';
import { useSession } from '../../session/session';
import { Button } from '../../ui/button';
import { ConfirmButton } from '../../ui/dialog';
import { Field } from '../../ui/fields';
import { Card, Page } from '../../ui/layout';
import { Empty, ErrorNotice } from '../../ui/states';
import { DEFAULT_OPTIONS, ImportOptions, parametersOf } from './import-options';
import { ImportReport } from './import-report';
import { Report, upload } from './upload';

export function ImportPage(): JSX.Element {
  const { key } = useSession();
  const { busy, error, run } = useTask();
  const options = useForm(DEFAULT_OPTIONS);
  const [file, setFile] = useState<File>();
  const [share, setShare] = useState(0);
  const [report, setReport] = useState<Report>();

  function start(dryRun: boolean): void {
    if (!file) return;
    setShare(0);
    setReport(undefined);
    void run(() =>
      upload(file, parametersOf(file, options.values, dryRun), key, setShare).then(setReport).finally(announceChange),
    );
  }

  function choose(chosen: File | undefined): void {
    setFile(chosen);
    setReport(undefined);
  }

  return (
    <Page
      title="Import a file"
      parent={['Recipients', '/recipients']}
      summary="An import is safe to run again, and never opts anyone back in."
    >
      <div className="columns">
        <Card title="File">
          <fieldset className="stack" disabled={busy}>
            <Field
              label="CSV or JSON Lines"
              hint="Recipients need an id column. Name, email, phone, locale, time zone and consent are recognised, and other columns become attributes."
            >
              {(control) => <input {...control} type="file" onChange={(event) => choose(event.target.files?.[0])} />}
            </Field>
            <ImportOptions form={options} />
          </fieldset>
          <div className="row">
            <Button disabled={!file || busy} onClick={() => start(true)}>
              Check without storing
            </Button>
            <ConfirmButton
              kind="primary"
              label="Import"
              disabled={!file || busy}
              question={`Import ${file?.name}?`}
              onConfirm={async () => start(false)}
            >
              {options.values.suppressions
                ? 'Every address in it will get no message of any kind.'
                : 'New ids are added, and people whose id exists are updated.'}{' '}
              Keep this tab open until it ends.
            </ConfirmButton>
          </div>
        </Card>
        <div className="stack" aria-live="polite">
          <ErrorNotice error={error} />
          {busy && (
            <Card title="Reading the file">
              <progress aria-label="Read so far" value={share < 1 ? share : undefined} />
            </Card>
          )}
          {report && <ImportReport report={report} />}
          {!busy && !report && !error && (
            <Card>
              <Empty title="The report appears here">
                Check the file first to see where each column goes, and which rows would be rejected.
              </Empty>
            </Card>
          )}
        </div>
      </div>
    </Page>
  );
}
