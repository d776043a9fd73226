import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readJournal } from '../../src/journal/file.ts';
import { parseBundle } from '../../src/report/bundle.ts';
import { CHECKOUT } from '../support/machine.ts';

// These files stand for what users have saved. A new format adds files, and never changes one.
/** What an event says, without what only its format needed. */
const facts = ({ key: _key, format: _format, ...event }) => event;
const pathOf = (name: string) => join(CHECKOUT, 'test/fixtures/stored', name);

test('a format 1 journal opens whole', () => {
  const lines = readFileSync(pathOf('journal-1.jsonl'), 'utf8').trim().split('\n');

  expect(readJournal(pathOf('journal-1.jsonl'))).toMatchObject(lines.map((line) => facts(JSON.parse(line))));
});

test('a format 1 export opens whole', () => {
  const text = readFileSync(pathOf('export-1.json'), 'utf8');
  const stored = JSON.parse(text);

  expect(parseBundle(text, 'export-1.json')).toMatchObject({ ...stored, events: stored.events.map(facts) });
});
