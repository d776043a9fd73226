import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCommandLine, tokenize } from '../../src/cli/parse.ts';
import { loadSettings } from '../../src/config/load.ts';
import { overlay } from '../../src/config/settings.ts';
import { parseDuration } from '../../src/config/values.ts';
import { UsageError } from '../../src/errors.ts';
import { formatDuration } from '../../src/i18n/format.ts';
import { writeFiles } from '../support/machine.ts';
import { anyText, holds } from '../support/properties.ts';
import { scratchMachine } from '../support/scratch.ts';

function load({ user = '', project = '' as string | Buffer, variables = {}, flags = {} }) {
  const { home, dir, env, write } = scratchMachine({ clis: [] });
  writeFiles(home, { '.config/agentforge/config.yaml': user });
  write({ 'agentforge.yaml': project });
  return loadSettings(flags, dir, { ...env, ...variables });
}

const parse = (...args: string[]) => parseCommandLine(tokenize(args).tokens);

test('a flag beats a variable, which beats the project, which beats the user', async () => {
  const settings = await load({
    user: 'max-iterations: 1\nmax-tokens: 1\nmax-cost: 1\nmax-time: 1s',
    project: 'max-iterations: 2\nmax-tokens: 2\nmax-cost: 2',
    variables: { AGENTFORGE_MAX_ITERATIONS: '3', AGENTFORGE_MAX_TOKENS: '3' },
    flags: { maxIterations: 4 },
  });

  expect(settings).toMatchObject({ maxIterations: 4, maxTokens: 3, maxCost: 2, maxTime: 1000 });
});

test("-b outranks a role's backend from a file, and drops that backend's model", async () => {
  const user = 'worker-backend: claude\nworker-model: opus\neval-backend: codex\neval-model: 5.10\nno-check: true';
  const settings = await load({ user, flags: { backend: 'codex', check: ['make'] } });

  expect(settings).toMatchObject({ workerBackend: 'codex', workerModel: undefined, evalModel: '5.10', noCheck: false });
});

test('a later change keeps an earlier -b', () => {
  expect(overlay({ backend: 'claude' }, { workerModel: 'opus' })).toMatchObject({
    workerBackend: 'claude',
    evalBackend: 'claude',
  });
});

test('a file gives the same settings however it was saved or typed', async () => {
  const clean = await load({
    project: 'max-iterations: 1000\ncheck:\n  - npm test\nrequire: 한글 주석\nlang: ko\noffline: true\n',
  });
  const messy =
    '\uFEFF# 설정\r\n\r\nMax_Iterations: "1,000"\r\nCHECK: npm test  \r\nrequire: [한글 주석]\r\nlang:\u00a0KO\r\noffline: Yes\r\nprotect:\r\n';

  expect(await load({ project: messy })).toEqual(clean);
});

test.each([
  ['max-iteration: 3', 'unknown key "max-iteration". Did you mean "max-iterations"?'],
  ['max-iterations: many', 'agentforge.yaml: max-iterations is "many"'],
  ['max-iterations: 1\nmaxIterations: 2', 'set twice'],
  ['check:\n\t- a', 'line 2'],
  ['check: {a: b}', 'Give some text'],
  ['just words', 'must hold "key: value" lines'],
  ['no-sandbox: true', 'not trusted'],
  ['allow: /', 'not trusted'],
  ['commit: true', 'not trusted'],
  [Buffer.from('\uFEFFlang: ko', 'utf16le'), 'not UTF-8'],
])('the project file %j is refused with its cause', (project, message) =>
  expect(load({ project })).rejects.toThrow(message),
);

test("a project cannot undo the user's --offline", async () => {
  expect((await load({ user: 'offline: true', project: 'offline: false' })).offline).toBe(true);
});

test('flags are read wherever they stand, and after -- everything is the goal', () => {
  expect(parse('Add it', '-n', '3', '-r', 'a', '--require=-b', '-qd', 'x').invocation).toEqual({
    operands: ['Add it'],
    flags: { quiet: true, dir: 'x' },
    settings: { maxIterations: 3, require: ['a', '-b'] },
  });
  expect(parse('-d', 'x', 'diff', '2')).toMatchObject({ name: 'diff', invocation: { operands: ['2'] } });
  expect(parse('--', 'clean')).toMatchObject({ name: undefined, invocation: { operands: ['clean'] } });
});

test('any command line is either read or refused as wrong usage', () =>
  holds(
    fc.property(
      fc.array(
        fc.oneof(anyText, fc.constantFrom('-n', '--', '-', '--check', 'resume', '--json=1', '--constructor', '3')),
      ),
      (args) => {
        try {
          expect(parse(...args).invocation.operands.length).toBeLessThanOrEqual(1);
        } catch (error) {
          expect(error).toBeInstanceOf(UsageError);
        }
      },
    ),
  ));

test('a duration reads back as it is printed', () =>
  holds(
    fc.property(
      fc.integer({ min: 1, max: 30_000 }),
      (minutes) => parseDuration(formatDuration(minutes * 60_000)) === minutes * 60_000,
    ),
  ));

test.each(['30', '-1s', '1x', 'h', '1h30', '99d', ''])('%j is no duration', (text) =>
  expect(parseDuration(text)).toBeUndefined(),
);

test('an Evaluator that follows the Worker to another backend leaves its model behind', () => {
  expect(overlay({ workerBackend: 'claude', evalModel: 'opus' }, { backend: 'codex' }).evalModel).toBeUndefined();
});
