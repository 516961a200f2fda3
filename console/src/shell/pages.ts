import { ComponentType, lazy } from 'react';
import { ApiKeysPage } from '../features/api-keys/api-keys-page';
import { CampaignsPage } from '../features/campaigns/campaigns-page';
import { JobPage } from '../features/campaigns/job-page';
import { LaunchPage } from '../features/campaigns/launch-page';
import { CategoriesPage } from '../features/categories/categories-page';
import { DeadLettersPage } from '../features/dead-letters/dead-letters-page';
import { StaffActionsPage } from '../features/history/staff-actions-page';
import { ImportPage } from '../features/import/import-page';
import { NotificationPage } from '../features/notifications/notification-page';
import { NotificationsPage } from '../features/notifications/notifications-page';
import { OutboxPage } from '../features/notifications/outbox-page';
import { OverviewPage } from '../features/overview/overview-page';
import { RecipientPage } from '../features/recipients/recipient-page';
import { RecipientsPage } from '../features/recipients/recipients-page';
import { SuppressionsPage } from '../features/suppressions/suppressions-page';
import { LayoutsPage } from '../features/templates/layouts-page';
import { NewTemplatePage, TemplatePage } from '../features/templates/template-page';
import { TemplatesPage } from '../features/templates/templates-page';
import type { Ability } from '../session/abilities';
import type { IconName } from '../ui/icon';

const ExplorerPage = lazy(() => import('../features/explorer/explorer-page'));

export const SECTIONS = ['', 'Messages', 'People', 'Settings'] as const;

export interface PageEntry {
  path: string;
  component: ComponentType;
  needs: Ability;
  menu?: [section: typeof SECTIONS[number], label: string, icon: IconName];
  sandboxOnly?: boolean;
}

export const PAGES: PageEntry[] = [
  { path: '/', component: OverviewPage, needs: 'seeHealth', menu: ['', 'Overview', 'pulse'] },
  { path: '/templates', component: TemplatesPage, needs: 'seeTemplates', menu: ['Messages', 'Templates', 'page'] },
  { path: '/templates/new', component: NewTemplatePage, needs: 'market' },
  { path: '/templates/view', component: TemplatePage, needs: 'seeTemplates' },
  { path: '/templates/layouts', component: LayoutsPage, needs: 'seeTemplates' },
  { path: '/campaigns', component: CampaignsPage, needs: 'seeJobs', menu: ['Messages', 'Campaigns', 'send'] },
  { path: '/campaigns/new', component: LaunchPage, needs: 'market' },
  { path: '/campaigns/:id', component: JobPage, needs: 'seeJobs' },
  {
    path: '/notifications',
    component: NotificationsPage,
    needs: 'seePeople',
    menu: ['Messages', 'Notifications', 'list'],
  },
  { path: '/notifications/:id', component: NotificationPage, needs: 'seePeople' },
  { path: '/dead-letters', component: DeadLettersPage, needs: 'audit', menu: ['Messages', 'Dead letters', 'warning'] },
  {
    path: '/outbox',
    component: OutboxPage,
    needs: 'seePeople',
    menu: ['Messages', 'Outbox', 'tray'],
    sandboxOnly: true,
  },
  { path: '/recipients', component: RecipientsPage, needs: 'seePeople', menu: ['People', 'Recipients', 'person'] },
  { path: '/recipients/import', component: ImportPage, needs: 'send' },
  { path: '/recipients/view', component: RecipientPage, needs: 'seePeople' },
  { path: '/suppressions', component: SuppressionsPage, needs: 'seePeople', menu: ['People', 'Suppressions', 'block'] },
  { path: '/categories', component: CategoriesPage, needs: 'seeTemplates', menu: ['Settings', 'Categories', 'tag'] },
  { path: '/api-keys', component: ApiKeysPage, needs: 'audit', menu: ['Settings', 'API keys', 'key'] },
  { path: '/staff-actions', component: StaffActionsPage, needs: 'audit', menu: ['Settings', 'Staff actions', 'clock'] },
  { path: '/explorer', component: ExplorerPage, needs: 'explore', menu: ['Settings', 'API explorer', 'code'] },
];
