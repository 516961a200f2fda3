import { createStore } from '../lib/store';

export type Theme = 'light' | 'dark';

const STORAGE_KEY = 'tidings.theme';

export const theme = createStore<Theme>('light');

function apply(next: Theme): void {
  document.documentElement.dataset.theme = next;
  theme.set(next);
}

export function chooseTheme(next: Theme): void {
  localStorage.setItem(STORAGE_KEY, next);
  apply(next);
}

/** Follows the system until the user chooses. */
export function followTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const update = (): void =>
    apply((localStorage.getItem(STORAGE_KEY) as Theme | null) ?? (system.matches ? 'dark' : 'light'));
  system.addEventListener('change', update);
  update();
}
