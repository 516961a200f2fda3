const RING = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z';

const PATHS = {
  pulse: 'M3 12h4l3-7 4 14 3-7h4',
  page: 'M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h6',
  send: 'M21 3 3 10.5l7.5 3L13.5 21zM21 3 10.5 13.5',
  list: 'M9 6h12M9 12h12M9 18h12M4 6h1M4 12h1M4 18h1',
  warning: 'M12 4 2.5 20h19zM12 10v4M12 17v.1',
  tray: 'M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5',
  person: 'M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 21c.5-7.5 14.5-7.5 15 0',
  block: `${RING}M5.7 5.7l12.6 12.6`,
  tag: 'M3 3h8l10 10-8 8L3 11zM7.5 7.5v.1',
  key: 'M8 12a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM11 13l9-9M16 8l3 3',
  clock: `${RING}M12 7v5l3 2`,
  code: 'M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14',
  check: 'M5 13l4 4L19 7',
  close: 'M6 6l12 12M18 6 6 18',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
