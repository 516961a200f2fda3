import { useEffect, useState } from 'react';
import { NavLink, useLocation } from 'react-router-dom';
import { humanize } from '../lib/format';
import { useStore } from '../lib/store';
import { useSession } from '../session/session';
import { Button } from '../ui/button';
import { Icon } from '../ui/icon';
import { Brand } from '../ui/layout';
import { PAGES, SECTIONS } from './pages';
import { chooseTheme, theme } from './theme';

export function Sidebar(): JSX.Element {
  const { viewer, can, signOut } = useSession();
  const otherTheme = useStore(theme) === 'dark' ? 'light' : 'dark';
  const [open, setOpen] = useState(false);
  const { key } = useLocation();
  useEffect(() => setOpen(false), [key]);

  const entries = PAGES.flatMap(({ path, menu, needs, sandboxOnly }) =>
    menu && can(needs) && (viewer.sandbox || !sandboxOnly)
      ? [{ path, section: menu[0], label: menu[1], icon: menu[2] }]
      : [],
  );
  return (
    <header className="sidebar" data-open={open}>
      <div className="row spread">
        <Brand />
        <span className="menu-toggle">
          <Button aria-expanded={open} onClick={() => setOpen(!open)}>
            Menu
          </Button>
        </span>
      </div>
      <nav aria-label="Main">
        {SECTIONS.filter((name) => entries.some(({ section }) => section === name)).map((name) => (
          <div key={name}>
            {name && <p className="nav-section">{name}</p>}
            {entries
              .filter(({ section }) => section === name)
              .map(({ path, label, icon }) => (
                <NavLink key={path} to={path} end={path === '/'}>
                  <Icon name={icon} />
                  {label}
                </NavLink>
              ))}
          </div>
        ))}
      </nav>
      <div className="account">
        <div>
          <strong>{viewer.name}</strong>
          <small>
            {humanize(viewer.role)} · Tidings {viewer.version}
          </small>
        </div>
        <div className="row">
          <Button small onClick={() => chooseTheme(otherTheme)}>
            {humanize(otherTheme)} theme
          </Button>
          <Button small onClick={signOut}>
            Sign out
          </Button>
        </div>
      </div>
    </header>
  );
}
