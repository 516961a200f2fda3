import { Component, ReactNode } from 'react';
import { ErrorNotice } from '../ui/states';

/** Keeps the menu usable when a page throws, as it does when an upgrade has replaced a script that it still needs. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  render(): ReactNode {
    const { error } = this.state;
    return error ? <ErrorNotice error={error} onRetry={() => location.reload()} /> : this.props.children;
  }
}
