import { FormEvent, useState } from 'react';
import { Button } from '../ui/button';
import { TextField } from '../ui/fields';
import { Brand, useTitle } from '../ui/layout';
import { Notice } from '../ui/states';

export function SignIn({ problem, onKey }: { problem?: string; onKey(key: string): void }): JSX.Element {
  const [key, setKey] = useState('');
  useTitle('Sign in');

  function submit(event: FormEvent): void {
    event.preventDefault();
    onKey(key.trim());
  }

  return (
    <main className="centered">
      <form className="card sign-in stack" onSubmit={submit}>
        <Brand />
        <h1>Sign in</h1>
        {problem && <Notice tone="bad">{problem}</Notice>}
        <TextField
          label="API key"
          type="password"
          value={key}
          onChange={setKey}
          pattern="\s*[!-~]+\s*"
          title="A key has no spaces or accents."
          hint="It is kept until you close this tab."
          required
          autoFocus
        />
        <Button kind="primary" type="submit">
          Sign in
        </Button>
        <p className="muted">
          First time here? The admin key is in the file <code>admin-key</code> in the data folder, whose path is printed
          at start-up. If you set <code>TIDINGS_ADMIN_KEY</code>, use that. The demo prints its own.
        </p>
      </form>
    </main>
  );
}
