import fs from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { rollback } from '../../src/operations/checkpoints.ts';
import { DONE, improve, keepsEditing, setUpFake, writes } from '../support/fake.ts';

const never = () => new Promise(() => {});
const journalOf = (dir: string, run: string) => join(dir, '.git/agentforge/runs', run, 'journal.jsonl');

describe('HEAD', () => {
  /** A run on main that stopped at its limit, and a branch with a file of its own. */
  async function stoppedRun() {
    const setup = setUpFake({ worker: keepsEditing, evaluator: [improve('More.'), DONE] }, { 'a.txt': 'a' });
    setup.git('config', 'user.name', 'Owner');
    setup.git('config', 'user.email', 'owner@example.com');
    setup.git('switch', '-qc', 'other');
    setup.commit({ 'other.txt': 'theirs' });
    setup.git('switch', '-q', 'main');
    setup.commit({ 'b.txt': 'b' });
    return { ...setup, ...(await setup.run({ maxIterations: 1, commit: true })) };
  }

  test.each([
    ['switch other', /belongs to main.*now at other.*git switch main.*--accept-head/],
    ['switch --detach', /belongs to main.*git switch main/],
    ['reset --hard HEAD~', /main has been reset or rebased.*--accept-head/],
    ['rebase --autostash other', /main has been reset or rebased/],
  ])('after "git %s", resume and rollback are refused and touch nothing', async (command, message) => {
    const { git, resume, project } = await stoppedRun();
    git(...command.split(' '));
    const before = git('status', '--porcelain', '--branch');

    await expect(resume({ maxIterations: 2 })).rejects.toThrow(message);
    await expect(rollback(project, '0')).rejects.toThrow(message);
    expect(git('status', '--porcelain', '--branch')).toBe(before);
  });

  test.each([
    ['a commit', ['commit --allow-empty -m More']],
    ['an amended commit', ['commit --amend -m Reworded', 'reflog expire --expire=now --all', 'gc --prune=now']],
    ['a switch there and back', ['switch other', 'switch main']],
  ])('%s of the user is ordinary', async (_, commands) => {
    const { git, resume } = await stoppedRun();
    for (const command of commands) git(...command.split(' '));

    expect((await resume({ maxIterations: 2 })).ended.commit).toBe(git('rev-parse', '--short', 'HEAD'));
  });

  test("a move that the user accepts keeps the other branch's files out of the commit", async () => {
    const { git, resume, has } = await stoppedRun();
    git('switch', 'other');
    await resume({ maxIterations: 2 }, { acceptHead: true });

    expect(git('show', '--name-status', '--format=')).toBe('A\twork.txt');
    expect(has('other.txt')).toBe(true);
  });

  test('a run that recorded no HEAD is held to the branch that the reflog shows', async () => {
    const { git, dir, ended, project } = await stoppedRun();
    const journal = journalOf(dir, ended.run);
    const [start, ...rest] = fs.readFileSync(journal, 'utf8').split('\n');
    fs.writeFileSync(journal, [JSON.stringify({ ...JSON.parse(start), head: undefined }), ...rest].join('\n'));
    fs.rmSync(join(dir, '.git/logs/HEAD'));
    git('switch', 'other');

    await expect(rollback(project, '0')).rejects.toThrow('git switch main');
  });

  test.each(['worker', 'evaluator'])(
    "a switch during the %s's turn stops the run, which goes on later",
    async (role) => {
      const switches = (turn) => {
        if (role === 'worker') keepsEditing(turn);
        setup.git('switch', '-q', 'other');
        return never();
      };
      const usual = { worker: keepsEditing, evaluator: DONE };
      const setup = setUpFake({ ...usual, [role]: [switches, usual[role]] });
      setup.git('switch', '-qc', 'other');
      setup.commit({ 'other.txt': 'theirs' });
      setup.git('switch', '-q', 'main');
      const { ended } = await setup.run();

      expect(ended).toMatchObject({ outcome: 'interrupted', reason: expect.stringContaining('git switch main') });
      expect(ended.files.added).not.toContain('other.txt');
      setup.git('switch', '-q', 'main');
      expect((await setup.resume()).ended).toMatchObject({ outcome: 'done', files: { added: ['work.txt'] } });
    },
  );
});

describe('a file that the user saves during a turn', () => {
  /** Reports a tool call around `act`, with the model's thinking before and after it. */
  async function tool({ report }, kind: string, title: string, act: () => void) {
    await delay(60);
    report({ type: 'tool.started', id: title, kind, title });
    act();
    report({ type: 'tool.ended', id: title, failed: false, output: '' });
    await delay(150);
  }
  const edit = (turn, path: string) => tool(turn, 'edit', path, () => turn.write({ [path]: 'by the Worker' }));

  async function checkpointAfter(worker, settings = {}) {
    const setup = setUpFake({ worker: (turn) => worker(turn).then(() => 'Finished.') }, { 'a.txt': 'a', 'b.txt': 'b' });
    setup.backend.toolLagMs = 0;
    const { of, ended } = await setup.run(settings);
    return { ...setup, checkpoint: of('checkpoint')[1], ended };
  }

  test("is the user's while no tool runs, whether it is new, changed or deleted", async () => {
    const { checkpoint, ended } = await checkpointAfter(async (turn) => {
      // Not by a shell: while this process is blocked, it could have missed a tool call, and the files would be in doubt.
      turn.write({ 'mine.txt': 'mine', 'a.txt': 'more' });
      await rm(`${turn.dir}/b.txt`);
      await delay(400);
      await edit(turn, 'work.txt');
    });

    expect(checkpoint).toMatchObject({ changed: ['work.txt'], edited: ['a.txt', 'b.txt', 'mine.txt'] });
    expect(ended.doubtful).toBeUndefined();
  });

  test("is the user's while the Worker only reads", async () => {
    const { checkpoint } = await checkpointAfter((turn) =>
      tool(turn, 'read', 'a.txt', () => turn.write({ 'a.txt': '' })),
    );

    expect(checkpoint).toMatchObject({ changed: [], edited: ['a.txt'] });
  });

  test.each(['before', 'after'])("is shared if it is saved %s the Worker's edit", async (order) => {
    const { checkpoint } = await checkpointAfter(async (turn) => {
      if (order === 'after') await edit(turn, 'a.txt');
      await delay(400);
      turn.write({ 'a.txt': 'mine' });
      await tool(turn, 'read', 'a.txt', () => {});
      await delay(400);
      if (order === 'before') await edit(turn, 'a.txt');
    });

    expect(checkpoint).toMatchObject({ changed: ['a.txt'], edited: ['a.txt'] });
  });

  test('is in doubt while a command runs that does not name it', async () => {
    const { ended } = await checkpointAfter((turn) =>
      tool(turn, 'run', 'sed -i s/a/b/ ./a.txt', () => turn.sh('echo > a.txt; echo > data.txt; rm b.txt')),
    );

    expect(ended.doubtful).toEqual(['b.txt', 'data.txt']);
  });

  test('is not put back as a protected path', async () => {
    const worker = async (turn) => {
      turn.write({ 'a.txt': 'mine' });
      await edit(turn, 'b.txt');
    };
    const { read } = await checkpointAfter(worker, { protect: ['*.txt'] });

    expect(read('a.txt')).toBe('mine');
    expect(read('b.txt')).toBe('b');
  });

  test('is in doubt on a backend that does not announce its tools', async () => {
    expect((await setUpFake({ worker: keepsEditing }).run()).ended.doubtful).toEqual(['work.txt']);
  });
});

describe('a DONE stands only for the files that were judged', () => {
  const check = ['! grep -q broken a.txt'];

  test("not after an edit while refine's Scout works", async () => {
    const scout = ({ write }) => write({ 'a.txt': 'broken' }) ?? { improvements: [] };
    const { run } = setUpFake({ worker: keepsEditing, scout }, { 'a.txt': 'fine' });
    const { ended, of } = await run({ mode: 'refine', check, maxIterations: 4 });

    expect(of('done.revoked')).toMatchObject([{ cause: 'tree-changed' }]);
    expect(ended).toMatchObject({ outcome: 'limit', checks: [{ status: 'failed' }] });
  });

  test.each([
    ['broken', 'limit'],
    ['still fine', 'done'],
  ])('after a crash and an edit to "%s", the run ends as %s', async (text, outcome) => {
    const { run, resume, dir, write, prompts } = setUpFake({ worker: writes({ b: '' }) }, { 'a.txt': 'fine' });
    const journal = journalOf(dir, (await run({ check, maxIterations: 2 })).ended.run);
    fs.writeFileSync(journal, fs.readFileSync(journal, 'utf8').replace(/.*"run.ended".*\n/, ''));
    write({ 'a.txt': text });

    expect((await resume()).ended.outcome).toBe(outcome);
    expect(prompts('evaluator').at(-1)).toContain(`+${text}`);
  });
});
