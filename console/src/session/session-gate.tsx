import { ReactNode, useCallback, useEffect, useMemo, useState } from 'react';
import { Provider } from 'urql';
import { connect } from '../api/client';
import { useData } from '../api/hooks';
import { ViewerDocument } from '../generated/graphql';
import { Loaded } from '../ui/states';
import { roleCan } from './abilities';
import { SessionContext } from './session';
import { SignIn } from './sign-in';

const STORAGE_KEY = 'tidings.key';

interface SignedInProps {
  apiKey: string;
  leave(problem?: string): void;
  children: ReactNode;
}

function SignedIn({ apiKey, leave, children }: SignedInProps): JSX.Element {
  const result = useData(ViewerDocument, {});
  const viewer = result.data?.viewer;
  const role = viewer?.role;
  useEffect(() => {
    if (role === null) leave('That is a recipient token. The console needs an API key.');
  }, [role, leave]);

  if (!viewer || !role) {
    return (
      <main className="centered">
        <Loaded result={result}>{() => null}</Loaded>
      </main>
    );
  }
  return (
    <SessionContext.Provider
      value={{
        key: apiKey,
        viewer: { ...viewer, role },
        can: (ability) => roleCan(role, ability),
        signOut: () => leave(),
      }}
    >
      {children}
    </SessionContext.Provider>
  );
}

/** Shows its children to the holder of a working API key, and the sign-in form to anyone else. */
export function SessionGate({ children }: { children: ReactNode }): JSX.Element {
  const [key, setKey] = useState(() => sessionStorage.getItem(STORAGE_KEY));
  const [problem, setProblem] = useState<string>();
  const leave = useCallback((reason?: string) => {
    sessionStorage.clear();
    setKey(null);
    setProblem(reason);
  }, []);
  const api = useMemo(
    () =>
      key === null
        ? undefined
        : connect(key, () => leave('The server does not accept this key. It may be mistyped or revoked.')),
    [key, leave],
  );
  useEffect(() => api?.close, [api]);

  function signIn(typed: string): void {
    sessionStorage.setItem(STORAGE_KEY, typed);
    setKey(typed);
  }

  if (key === null || !api) return <SignIn problem={problem} onKey={signIn} />;
  return (
    <Provider value={api.client}>
      <SignedIn apiKey={key} leave={leave}>
        {children}
      </SignedIn>
    </Provider>
  );
}
