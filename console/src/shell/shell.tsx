import { Suspense, useEffect, useRef } from 'react';
import { Link, Navigate, Route, Routes, useLocation } from 'react-router-dom';
import { humanize } from '../lib/format';
import { useSession } from '../session/session';
import { Missing } from '../ui/layout';
import { Skeleton } from '../ui/states';
import { ErrorBoundary } from './error-boundary';
import { PAGES } from './pages';
import { Sidebar } from './sidebar';

export function Shell(): JSX.Element {
  const { viewer, can } = useSession();
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(pathname);

  // A keyboard or screen reader would otherwise stay on a link that is gone.
  useEffect(() => {
    if (shownPath.current === pathname) return;
    shownPath.current = pathname;
    main.current?.focus({ preventScroll: true });
    window.scrollTo(0, 0);
  }, [pathname]);

  const forbidden =
    pathname === '/' ? (
      <Navigate replace to="/notifications" />
    ) : (
      <Missing title="Not for this role">A key with the {humanize(viewer.role)} role cannot open this page.</Missing>
    );
  return (
    <div className="shell">
      <a className="skip-link" href="#content">
        Skip to content
      </a>
      <Sidebar />
      <div className="workspace">
        {viewer.sandbox && (
          <p className="sandbox-banner">
            <strong>Sandbox mode.</strong> Messages are captured, and nobody receives them.{' '}
            {can('seePeople') && <Link to="/outbox">See what was captured</Link>}
          </p>
        )}
        <main id="content" ref={main} tabIndex={-1}>
          <ErrorBoundary key={pathname}>
            <Suspense fallback={<Skeleton />}>
              <Routes>
                {PAGES.map(({ path, component: Page, needs }) => (
                  <Route key={path} path={path} element={can(needs) ? <Page /> : forbidden} />
                ))}
                <Route path="*" element={<Missing title="Page not found">There is nothing at this address.</Missing>} />
              </Routes>
            </Suspense>
          </ErrorBoundary>
        </main>
      </div>
    </div>
  );
}
