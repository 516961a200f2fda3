import { defaultFieldResolver, GraphQLField, GraphQLFieldResolver, GraphQLSchema, isObjectType } from 'graphql';
import { Extensions } from 'type-graphql';
import { Context } from '../context';
import { forbidden, may, Permission } from './permissions';

/** Whose data a field is about. A token of that recipient may use the field without the permission. */
type Owner = (parent: { id: string }, args: Record<string, unknown>) => unknown;

interface Access {
  permission: Permission;
  owner?: Owner;
}

export const ownRecord: Owner = ({ id }) => id;
export const ownId: Owner = (_parent, { id }) => id;
export const ownRecipientId: Owner = (_parent, { recipientId }) => recipientId;

export function Needs(permission: Permission, owner?: Owner): ReturnType<typeof Extensions> {
  return Extensions({ access: (): Access => ({ permission, owner }) });
}

/** A token reaches this type, so each of its fields is closed to tokens unless the field says otherwise. */
const TYPE_DEFAULTS: Record<string, Access | undefined> = { Recipient: { permission: 'readRecipients' } };

type Resolve = GraphQLFieldResolver<{ id: string }, Context>;

function guarded(resolve: Resolve, { permission, owner }: Access, name: string): Resolve {
  return (parent, args, context, info) => {
    const { principal } = context;
    const own = principal.recipientId !== undefined && principal.recipientId === owner?.(parent, args);
    if (!own && !may(principal, permission)) throw forbidden(principal, `use ${name}`);
    return resolve(parent, args, context, info);
  };
}

function declaredAccess({ extensions }: GraphQLField<unknown, Context>): Access | undefined {
  return (extensions.access as (() => Access) | undefined)?.();
}

/** Puts the check of `@Needs` before each field. An operation that declares nothing stops start-up. */
export function guardFields(schema: GraphQLSchema): void {
  const roots = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
  for (const type of Object.values(schema.getTypeMap()).filter(isObjectType)) {
    for (const field of Object.values(type.getFields())) {
      const name = `${type.name}.${field.name}`;
      const access = declaredAccess(field) ?? TYPE_DEFAULTS[type.name];
      if (!access && roots.includes(type)) throw new Error(`${name} does not say which permission it needs.`);
      if (!access) continue;
      if (field.subscribe) field.subscribe = guarded(field.subscribe, access, name);
      else field.resolve = guarded(field.resolve ?? defaultFieldResolver, access, name);
    }
  }
}
