import {
  getNamedType,
  GraphQLArgument,
  GraphQLField,
  GraphQLNamedType,
  GraphQLSchema,
  GraphQLType,
  isEnumType,
} from 'graphql';
import { useState } from 'react';
import { useAddress } from '../../lib/use-address';
import { Button } from '../../ui/button';
import { TextField } from '../../ui/fields';
import { Card, Tabs } from '../../ui/layout';
import { exampleOf } from './examples';

const ROOTS = ['Query', 'Mutation', 'Subscription'];

/** A field, an input field or an enum value. */
interface Member {
  name: string;
  description?: string | null;
  type?: GraphQLType;
  args?: readonly GraphQLArgument[];
  defaultValue?: unknown;
}

function membersOf(type: GraphQLNamedType | null | undefined): readonly Member[] {
  if (isEnumType(type)) return type.getValues();
  return type && 'getFields' in type ? Object.values(type.getFields()) : [];
}

function Signature({
  member: { name, args = [], type, defaultValue },
  open,
}: {
  member: Member;
  open(typeName: string): void;
}): JSX.Element {
  return (
    <>
      {name}
      {args.map((argument, index) => (
        <span key={argument.name}>
          {index === 0 ? '(' : ', '}
          <Signature member={argument} open={open} />
          {index === args.length - 1 && ')'}
        </span>
      ))}
      {type && (
        <>
          :{' '}
          <button type="button" onClick={() => open(getNamedType(type).name)}>
            {String(type)}
          </button>
        </>
      )}
      {defaultValue !== undefined && ` = ${JSON.stringify(defaultValue)}`}
    </>
  );
}

export function SchemaDocs({
  schema,
  onExample,
}: {
  schema: GraphQLSchema;
  onExample(example: ReturnType<typeof exampleOf>): void;
}): JSX.Element {
  const address = useAddress();
  const [search, setSearch] = useState('');
  const name = address.get('type') || ROOTS[0];
  const type = schema.getType(name);
  const members = membersOf(type).filter((member) => member.name.toLowerCase().includes(search.trim().toLowerCase()));

  function open(typeName: string): void {
    setSearch('');
    address.set({ type: typeName });
  }

  return (
    <Card title="Schema">
      <Tabs label="Type" tabs={[...new Set([...ROOTS, name])].map((tab) => [tab, tab])} value={name} onChange={open} />
      {type?.description && <p className="muted">{type.description}</p>}
      <TextField
        bare
        label="Find a field"
        type="search"
        placeholder="Find a field"
        value={search}
        onChange={setSearch}
      />
      <ul className="schema">
        {members.map((member) => (
          <li key={member.name} className="inline-fields">
            <div className="field">
              <p className="signature">
                <Signature member={member} open={open} />
              </p>
              <small>{member.description}</small>
            </div>
            {ROOTS.includes(name) && (
              <Button
                small
                aria-label={`Try ${member.name}`}
                onClick={() => onExample(exampleOf(name.toLowerCase(), member as GraphQLField<unknown, unknown>))}
              >
                Try
              </Button>
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}
