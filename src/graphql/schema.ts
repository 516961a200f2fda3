import 'reflect-metadata';
import { GraphQLSchema } from 'graphql';
import { buildSchemaSync, getMetadataStorage } from 'type-graphql';
import { guardFields } from './access/guard';
import { checkArguments } from './execution/arguments';
import { CampaignResolver } from './resolvers/campaigns';
import { ConsentResolver, PreferenceResolver } from './resolvers/consent';
import { DeadLetterResolver } from './resolvers/dead-letters';
import { HistoryResolver } from './resolvers/history';
import { KeyResolver } from './resolvers/keys';
import { NotificationResolver } from './resolvers/notifications';
import { OperationsResolver } from './resolvers/operations';
import { RecipientFieldResolver, RecipientResolver } from './resolvers/recipients';
import { SuppressionResolver } from './resolvers/suppressions';
import { TemplateResolver } from './resolvers/templates';

let schema: GraphQLSchema | undefined;

/** It holds no state, since resolvers take the service from their context, so one serves the whole process. */
export function servedSchema(): GraphQLSchema {
  if (schema) return schema;
  // Parameter decorators run from last to first, which would list every field's arguments backwards.
  getMetadataStorage().params.sort((a, b) => a.index - b.index);
  const built = buildSchemaSync({
    resolvers: [
      CampaignResolver,
      ConsentResolver,
      DeadLetterResolver,
      HistoryResolver,
      KeyResolver,
      NotificationResolver,
      OperationsResolver,
      PreferenceResolver,
      RecipientFieldResolver,
      RecipientResolver,
      SuppressionResolver,
      TemplateResolver,
    ],
    validate: false,
    // Apollo checks the schema as it starts.
    skipCheck: true,
  });
  checkArguments(built);
  guardFields(built);
  return (schema = built);
}
