import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findTampering } from '../../src/checks/tampering.ts';
import { checkScript } from '../../src/plan/check-script.ts';
import { parsePlan } from '../../src/plan/parse-plan.ts';
import { holds } from '../support/properties.ts';

const read = (body: string) => parsePlan(`## Criteria\n- A\n## Checks\n${body}`, 'plan.md');
const run = (script: string) => spawnSync('/bin/sh', ['-c', checkScript(script).command], { encoding: 'utf8' });

test.each<[string, string[]]>([
  ['```sh\nnpm test\n```', ['npm test']],
  ['```\ncd web  # the client\n\nnpm test\n```', ['cd web && npm test']],
  ['```console\n$ npm test\n> web@1.0 test\n3 passed\n$ make\n```', ['npm test && make']],
  ['```sh\nmake || make clean\n./try.sh\n```', ['make || make clean || exit;\n./try.sh || exit;']],
  ['1. Build it:\n   ```sh\n   make\n   ```\n2. Lint: `npm run lint`', ['make', 'npm run lint']],
  ['- Backend: `cargo test`', ['cargo test']],
  ['    cd web\n    npm test', ['cd web && npm test']],
  [
    '- `mytool verify`\n- `npm test` passes\n- pytest -q\n- ./try.sh',
    ['mytool verify', 'npm test', 'pytest -q', './try.sh'],
  ],
  ['- Tests\n  - `make`\n- `make lint`', ['make', 'make lint']],
  ['```sh\nmake\n```\nExpected output:\n```\nrm done\n```', ['make']],
])('%j gives the checks %j', (body, checks) => expect(read(body).checks).toEqual(checks));

test.each([
  'Run these before you finish:',
  '- make sure the page loads',
  '- test login',
  '- npm test 가 통과한다',
  '- `config.json` has a port',
  '- `npm start` shows the page',
  'Do not run these:\n- `make deploy`',
  'It is best to avoid\n`make deploy` - it is slow',
  '- Never run `make deploy`',
  '- `make deploy` must not be run',
  'Before you finish you should\nmake clean',
  '```json\n{}\n```',
])('%j is passed on, and not run', (body) => {
  const { checks, notes, reading } = read(body);

  expect(checks).toEqual([]);
  expect(notes).toContain(body);
  expect(reading?.notRun).toHaveLength(1);
});

test.each([
  ['cd /\npwd', '/\n'],
  ['echo a \\\n  b\necho "c\n# d" # it\'s a comment', 'a b\nc\n# d\n'],
  ["cat <<'END' | cat\nfalse # it's\nEND\necho b", "false # it's\nb\n"],
  ['if false\nthen\n  echo a\nelif true; then\n  echo done\nelse\n  echo c\nfi', 'done\n'],
  ['for n in 1 2\ndo\n  [ $n = 1 ] && continue\n  echo $n\ndone', '2\n'],
  ['case b in\n  a) echo a ;;\n  b)\n    echo b\n    ;;\nesac', 'b\n'],
  ['no() {\n  false\n  echo a\n}\nno || echo b', 'b\n'],
  ['echo a |\n  cat &&\n  echo $((1<<1))\n(\n  echo c\n)', 'a\n2\nc\n'],
  ['$ echo a \\\n> b\na b\n$ echo c\nc', 'a b\nc\n'],
  ['false && { echo found; exit 1; }\necho a', 'a\n'],
])('the script %j prints %j and passes', (script, stdout) => expect(run(script)).toMatchObject({ status: 0, stdout }));

/** `@` stands for `true` or `false`, and decides whether the piece passes. */
const PIECES = [
  ...['@', '@ && true', 'true && @', 'false || @', '! { ! @; }', 'true; @;', '@ # why', 'true | @'],
  ...['@ && exit 0 || exit 1', 'true &&\n  @', '@ \\\n  again', '@ <<END\nfalse\nEND', '(\n@\ntrue\n)', 'true &\n@'],
  ...[
    'if true; then\n  @ && true\n  true\nfi',
    'for c in @ true; do\n  $c\ndone',
    'echo a | while read a; do\n@\ntrue\ndone',
  ],
];

test('a script fails if any of its commands does', () => {
  const pieces = fc.array(fc.tuple(fc.constantFrom(...PIECES), fc.constantFrom(true, true, true, false)), {
    minLength: 1,
    maxLength: 4,
  });

  holds(
    fc.property(pieces, (chosen) => {
      const { status } = run(chosen.map(([piece, passes]) => piece.replace('@', String(passes))).join('\n'));
      expect(status).toBe(chosen.every(([, passes]) => passes) ? 0 : 1);
    }),
  );
});

test.each(['make\n./verify.sh', 'make || true\n./verify.sh'])(
  'a change to the script in %j is noticed',
  async (script) => {
    const workspace = { read: async () => '', diff: async () => [] };
    const changes: any = [{ path: 'verify.sh', raw: 'verify.sh', status: 'changed', after: '', patch: '' }];
    const checks = [{ command: checkScript(script).command, origin: 'given' as const }];

    expect(await findTampering(workspace, ['a', 'b'], changes, checks)).toEqual(['verify.sh']);
  },
);
