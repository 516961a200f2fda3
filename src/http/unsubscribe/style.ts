export const STYLE = `
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --text: #1b1f27; --soft: #59616f; --line: #dfe2e8;
  --accent: #2f54d0; --on-accent: #fff; --good: #14663a; --good-fill: #e4f5eb; }
@media (prefers-color-scheme: dark) {
  :root { --page: #111318; --card: #1b1e25; --text: #e9ebf0; --soft: #a3aab8; --line: #343945;
    --accent: #93abff; --on-accent: #111318; --good: #86dfab; --good-fill: #163123; }
}
* { box-sizing: border-box; }
body { margin: 0; padding: clamp(12px, 6vw, 72px) 12px; background: var(--page); color: var(--text);
  font: 16px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; overflow-wrap: anywhere; }
main { max-width: 34rem; margin: 0 auto; padding: clamp(20px, 5vw, 36px); background: var(--card);
  border: 1px solid var(--line); border-radius: 14px; }
h1 { margin: 0 0 8px; font-size: 1.45rem; line-height: 1.25; }
h2 { margin: 0 0 4px; font-size: 1rem; }
p { margin: 0 0 16px; color: var(--soft); }
main > p:last-child { margin-bottom: 0; }
section { margin-top: 28px; padding-top: 22px; border-top: 1px solid var(--line); }
ul { margin: 0; padding: 0; list-style: none; }
li { display: flex; gap: 16px; align-items: center; justify-content: space-between; min-height: 60px; padding: 6px 0; }
small { display: block; font-size: .875rem; color: var(--soft); }
button { min-height: 44px; padding: 8px 16px; border: 1px solid var(--line); border-radius: 9px; background: none;
  color: var(--accent); font: inherit; font-weight: 600; cursor: pointer; }
li button { flex: none; }
button:hover { border-color: var(--accent); }
button:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
.primary { width: 100%; border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
.saved { margin-bottom: 20px; padding: 10px 14px; border-radius: 9px; background: var(--good-fill); color: var(--good); }
.note { margin: 24px 0 0; font-size: .875rem; }
`;
