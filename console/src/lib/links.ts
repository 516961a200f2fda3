type Parameters = Record<string, string | number | null | undefined>;

export function withQuery(path: string, parameters: Parameters): string {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== '');
  return given.length === 0
    ? path
    : `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** Ids that callers choose go in the query: one such as `..`, `new` or `a.js` would mean something else in a path. */
export const links = {
  recipient: (id: string, tab?: string): string => withQuery('/recipients/view', { id, tab }),
  template: (id: string, version?: number): string => withQuery('/templates/view', { id, version }),
  job: (id: string): string => `/campaigns/${encodeURIComponent(id)}`,
  notification: (id: string): string => `/notifications/${encodeURIComponent(id)}`,
};
