import { createStore, useStore } from '../lib/store';

const SHOWN_MS = { good: 4000, bad: 10_000 };

interface Toast {
  id: number;
  message: string;
  tone: keyof typeof SHOWN_MS;
}

const toasts = createStore<Toast[]>([]);
let nextId = 0;

export function toast(message: string, tone: Toast['tone'] = 'good'): void {
  const id = nextId++;
  toasts.set([...toasts.get().slice(-2), { id, message, tone }]);
  setTimeout(() => toasts.set(toasts.get().filter((other) => other.id !== id)), SHOWN_MS[tone]);
}

export function Toasts(): JSX.Element {
  return (
    <div className="toasts" aria-live="polite">
      {useStore(toasts).map(({ id, message, tone }) => (
        <p key={id} className={`toast tone-${tone}`}>
          {message}
        </p>
      ))}
    </div>
  );
}
