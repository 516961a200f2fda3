import { catalog } from './catalog/projection';
import { deliveries } from './deliveries/projection';
import { Projection } from './projection';
import { recipients } from './recipients/projection';
import { staffActions } from './staff-actions';
import { suppressions } from './suppressions';

/** Every read model. */
export const PROJECTIONS = [catalog, recipients, suppressions, deliveries, staffActions] as readonly Projection[];
