import { describe, expect, test } from 'vitest';
import { fail, gated, improve, say, shell, verdict, write } from '../fixtures/model/moves.ts';
import { setUp } from '../support/set-up.ts';
import { KEY } from '../support/terminal.ts';

const WORDS = {
  en: {
    worker: 'WORKER · claude',
    evaluator: 'EVALUATOR · claude',
    iteration: 'iter 2/20',
    met: 'IMPROVE 0/1 criteria',
    done: 'Done · 2 iterations',
  },
  ko: {
    worker: '작업자 · claude',
    evaluator: '평가자 · claude',
    iteration: '반복 2/20',
    met: 'IMPROVE 기준 0/1',
    done: '완료 · 반복 2회',
  },
};
const KOREAN = '다크 모드를 추가했습니다. '.repeat(8);
const HOSTILE = '\x1b[2J\x1b[3J\x1b]0;hijacked\x07\x1b[31mred\rX\tY';

/** A run that is held at the start of its second iteration. */
async function heldRun(args: string[], options: object, firstReply = `${HOSTILE} ${KOREAN}`) {
  const second = gated([write('토글.tsx', 'x')]);
  const setup = await setUp({
    worker: (_, turn) => (turn === 0 ? [write('한글.css', 'x'), say(firstReply)] : second.opened),
    evaluator: [[improve('토글 버튼이 없습니다')], [verdict('DONE')]],
  });
  const term = setup.terminal(['Add dark mode', '-b', 'claude', '-n', '20', '--check', 'true', ...args], options);
  await term.shows(/2\/20/);
  return { ...setup, term, finish: second.open };
}

function expectStraightBorders(term, border = '│') {
  const { cols } = term.emulator;
  const rows = term.screen().flatMap((line, row) => (line.startsWith(border) ? [row] : []));
  expect(rows.length).toBeGreaterThan(10);
  for (const row of rows)
    expect(term.columnsOf(row, border)).toEqual(
      cols < 72 ? [0, cols - 1] : [0, 1 + Math.floor((cols - 3) / 2), cols - 1],
    );
}

describe.each(['en', 'ko'])('in %s', (lang) => {
  test.each([60, 80, 200])(
    'the panes are straight at %i columns, and the summary and scrollback remain',
    async (columns) => {
      const words = WORDS[lang];
      const { term, finish } = await heldRun(['--lang', lang], { columns, rows: 36, script: 'seq 1 60; exec "$@"' });
      const screen = term.screen();

      expectStraightBorders(term);
      expect(screen[0]).toContain(words.worker);
      expect(screen.findIndex((line) => line.includes(words.evaluator)) > 0).toBe(columns === 60);
      for (const text of [words.met, words.iteration, '✓ true', '한글.css', '토글 버튼이 없습니다', 'redX  Y'])
        expect(screen.join('\n')).toContain(text);
      expect(term.cursor()).toEqual({ line: '[AgentForge] >', column: 15 });

      finish();
      expect(await term.exited).toBe(0);
      expect(term.everything()).toMatch(/^1\n2\n.*\n60\n┌/s);
      expect(term.everything()).toContain(words.done);
      expect(term.everything()).toContain('토글.tsx');
      for (const wipe of ['\x1b[2J', '\x1b[3J', 'hijacked', '\uFFFD']) expect(term.seen.raw).not.toContain(wipe);
      expect(term.seen.bells).toBe(1);
      expect(term.seen.titles.join()).toMatch(/AgentForge \[\S+ 2\]/);
    },
  );
});

test('the panes follow a resize, and scroll', async () => {
  const { term } = await heldRun(
    [],
    { columns: 100 },
    Array.from({ length: 100 }, (_, index) => `line ${index}.`).join('\n'),
  );
  expect(term.screen().join()).not.toContain('line 70.');

  term.type(KEY.pageUp.repeat(3));
  await term.shows(/line 70\..*scrolled/s);
  term.type(KEY.pageDown.repeat(3));
  term.resize(60, 30);
  await term.shows(/line 99\..*├─ ◈ EVALUATOR.*┘\n\[AgentForge/s);
  expectStraightBorders(term);
  term.resize(12, 5);
  term.resize(120, 20);
  await expect.poll(() => term.columnsOf(0, '┐')).toEqual([119]);
  expectStraightBorders(term);
});

test('--ascii and NO_COLOR leave only plain cells', async () => {
  const { term, finish } = await heldRun(['--ascii'], { env: { NO_COLOR: '1' } }, 'Added.');
  expectStraightBorders(term, '|');
  finish();
  await term.exited;

  expect(term.seen.raw.replace(/[가-힣]/g, '').match(/\P{ASCII}/gu)).toBeNull();
  expect(term.seen.raw.replaceAll('\x1b', '^')).not.toMatch(/\^\[[\d;]*[1-9]m/);
});

test('a wait shows its countdown', async () => {
  const { terminal } = await setUp({ worker: [[fail('usage-limit', Math.ceil(Date.now() / 1000) + 600)]] });
  const term = terminal(['Do it', '-b', 'codex']);
  await term.shows(/└─ 9m\d+s left to wait/);
  const first = /9m\d+s left/.exec(term.screen().join())[0];

  await expect.poll(() => term.screen().join(), { timeout: 10_000 }).not.toContain(first);
});

describe('the terminal is restored', () => {
  const script =
    'before=$(stty -g); sh -c \'echo pid $$; exec "$@"\' sh "$@"; code=$?; [ "$(stty -g)" = "$before" ] && echo "restored $code"';
  const CRASH = "--import=data:text/javascript,process.on('SIGUSR2',()=>{throw(Error('planted'))})";

  test.each([
    ['after /exit', (term) => term.submit('/exit'), 'restored 0'],
    ['after Ctrl+C', (term) => term.type(KEY.ctrlC), 'restored 130'],
    ['after Ctrl+C twice', (term) => term.type(KEY.ctrlC.repeat(2)), 'restored 130'],
    ['after SIGTERM', (_, pid) => process.kill(pid, 'SIGTERM'), 'restored 130'],
    ['after a crash', (_, pid) => process.kill(pid, 'SIGUSR2'), /Error: planted.*restored 1/s],
  ])('%s', async (name, end, expected) => {
    const { terminal, survivors } = await setUp({ worker: [[shell('sleep 600')]] });
    const atPrompt = name === 'after /exit';
    const term = terminal([...(atPrompt ? [] : ['Do it']), '-b', 'claude'], { script, env: { NODE_OPTIONS: CRASH } });
    await term.shows(atPrompt ? '[AgentForge] >' : 'Running sleep 600');
    end(term, Number(/pid (\d+)/.exec(term.seen.raw)[1]));
    await term.exited;

    expect(term.everything()).toMatch(expected);
    expect(term.emulator.buffer.active.type).toBe('normal');
    expect(term.emulator.modes.bracketedPasteMode).toBe(false);
    expect(term.emulator.modes.wraparoundMode).toBe(true);
    expect(term.seen.raw.lastIndexOf('\x1b[?25h')).toBeGreaterThan(term.seen.raw.lastIndexOf('\x1b[?25l'));
    await expect.poll(survivors, { timeout: 2000 }).toEqual([]);
  });
});
