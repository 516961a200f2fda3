import { Facts } from '../../ui/layout';

const EXAMPLES = [
  ['A variable', '{{orderNumber}}'],
  ['A name, or a fallback', '{{default user.name "there"}}'],
  ['A condition', '{{#if (eq user.plan "pro")}}…{{else}}…{{/if}}'],
  ['A list', '{{#each items}}{{name}}{{/each}}'],
  ['Money', '{{currency price "EUR"}}'],
  ['A date', '{{date arrival style="long"}}'],
  ['A plural', '{{plural count "# item" "# items"}}'],
  ['The unsubscribe link', '{{unsubscribeUrl}}'],
];

export function SyntaxHelp(): JSX.Element {
  return (
    <details>
      <summary>What can I write?</summary>
      <Facts facts={EXAMPLES.map(([label, source]) => [label, <code>{source}</code>])} />
    </details>
  );
}
