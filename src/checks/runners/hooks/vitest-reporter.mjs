import { createRequire } from 'node:module';

const { begin } = createRequire(import.meta.url)('./report.cjs');

const STATUSES = { pass: 'passed', fail: 'failed' };
const describe = (errors = []) => errors.flatMap(({ stack, message, diff }) => [stack ?? message, diff ?? []].flat());

export default class {
  #run = begin('vitest');

  /** From vitest 3 on. */
  onTestRunEnd(modules) {
    this.onFinished(modules.map(({ task }) => task));
  }

  onFinished(files = []) {
    if (!this.#run) return;
    for (const file of files) this.#record(file.filepath, file, [], file.projectName);
    this.#run.end();
    this.#run = undefined;
  }

  #record(file, { tasks, result }, titles, project) {
    const output = describe(result?.errors).join('\n');
    const named = project && titles.length > 0 ? [...titles, `[${project}]`] : titles;
    // A file or a suite counts only where it failed by itself, as in an import or a hook.
    if (!tasks || output) this.#run.test(file, named, STATUSES[result?.state] ?? 'skipped', output);
    for (const task of tasks ?? []) this.#record(file, task, [...titles, task.name], project);
  }
}
