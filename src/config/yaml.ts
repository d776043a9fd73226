import { parseDocument } from 'yaml';
import { UsageError } from '../errors.ts';
import { readUserFile } from './user-text.ts';

export async function readYaml(path: string): Promise<unknown> {
  // Text copied from a web page has no-break spaces, which YAML does not take for spaces.
  const text = (await readUserFile(path)).replaceAll('\u00a0', ' ');
  // The failsafe schema keeps every scalar as it was typed, so that a model named 5.10 does not become 5.1.
  const document = parseDocument(text, { schema: 'failsafe' });
  const [problem] = document.errors;
  if (!problem) return document.toJS() || {};
  throw new UsageError((t) =>
    t.settings.badYaml(path, problem.linePos?.[0].line ?? 1, problem.message.split(' at line')[0] ?? ''),
  );
}
