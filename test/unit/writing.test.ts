import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutThinking } from '../../src/backends/api/thinking.ts';
import { readRevision, revise } from '../../src/roles/writer.ts';
import { anyText, holds } from '../support/properties.ts';

test.each([
  ['<think>a</think>\nb', 'b'],
  ['a\n</think>\n\nb', 'b'],
  ['<think>never closed', ''],
  ['Models write\n<think>\nlike this\n</think>\nfirst.', 'Models write\n<think>\nlike this\n</think>\nfirst.'],
])('%j without its thinking is %j', (reply, rest) => expect(withoutThinking(reply)).toBe(rest));

test.each(['', '<text>\nbroken off', '<text></text>', '<edit><find>a</find><replace>b</replace></edit><edit><find>c'])(
  '%j is no revision',
  (reply) => expect(readRevision(reply)).toBeUndefined(),
);

test('any text is read back whole, even one about these tags', () =>
  holds(
    fc.property(anyText, fc.constantFrom('', '</text>', '\n<edit>'), (words, tag) => {
      const text = `a${words.replaceAll('\r', '')}${tag}z`;
      expect(readRevision(`Sure:\n<text>\n${text}\n</text>`)).toEqual({ text: `${text}\n` });
    }),
  ));

test('an edit changes exactly one place, or nothing', () => {
  const letters = fc.string({ unit: fc.constantFrom('a', 'b', '가') });
  holds(
    fc.property(letters, letters, (draft, find) => {
      const places = [...draft].flatMap((_, at) => (find && draft.startsWith(find, at) ? at : []));
      const { text, failed } = revise(draft, { edits: [{ find, replace: '$&' }] });
      const fits = places.length === 1;
      expect(text).toBe(fits ? `${draft.slice(0, places[0])}$&${draft.slice(places[0] + find.length)}` : draft);
      expect(failed).toHaveLength(fits ? 0 : 1);
    }),
  );
});
