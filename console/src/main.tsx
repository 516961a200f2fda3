import { createRoot } from 'react-dom/client';
import { BrowserRouter } from 'react-router-dom';
import { SessionGate } from './session/session-gate';
import { Shell } from './shell/shell';
import { followTheme } from './shell/theme';
import { Toasts } from './ui/toasts';
import './styles/base.css';
import './styles/shell.css';
import './styles/controls.css';
import './styles/content.css';
import './styles/features.css';

followTheme();

createRoot(document.getElementById('root') as HTMLElement).render(
  <BrowserRouter>
    <SessionGate>
      <Shell />
    </SessionGate>
    <Toasts />
  </BrowserRouter>,
);
