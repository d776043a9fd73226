import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { AcpTurn } from '../../src/backends/acp/decode.ts';
import { ClaudeTurn } from '../../src/backends/claude/decode.ts';
import { CodexTurn } from '../../src/backends/codex/decode.ts';
import { Secrets } from '../../src/journal/secrets.ts';
import { WholeWords } from '../../src/journal/whole-words.ts';
import { awakeTimer } from '../../src/sandbox/awake.ts';
import { splitLines } from '../../src/sandbox/lines.ts';
import { clip } from '../../src/text/clip.ts';
import { inert } from '../../src/ui/text.ts';
import { anyText, holds } from '../support/properties.ts';

const chunkSize = fc.integer({ min: 1, max: 40 });
const chunksOf = (whole, size: number) =>
  Array.from({ length: Math.ceil(whole.length / size) }, (_, index) => whole.slice(index * size, (index + 1) * size));

test('lines survive any chunking, and only those over the limit are dropped', () =>
  holds(
    fc.property(fc.array(anyText), chunkSize, (texts, size) => {
      const lines = texts.map((text) => JSON.stringify(`${text}\u2028`));
      const received: string[] = [];
      chunksOf(Buffer.from(lines.map((line) => `${line}\n`).join('')), size).forEach(
        splitLines((line) => received.push(line), 24),
      );
      expect(received).toEqual(lines.filter((line) => Buffer.byteLength(line) <= 24));
    }),
  ));

test('no decoder throws on, or ends a turn for, a message that it does not know', () =>
  holds(
    fc.property(
      fc.jsonValue(),
      fc.constantFrom('result', 'assistant', 'turn/completed', 'item/completed', 'error'),
      (value, name) => {
        const [claude, codex, acp] = [new ClaudeTurn(), new CodexTurn({}), new AcpTurn()];
        claude.decode({ type: name, message: value });
        codex.decode(name, value);
        acp.decode({ update: value });
        expect(claude.ending).toBeUndefined();
        expect(codex.ending).toBeUndefined();
        expect(acp.finalMessage).toBe('');
      },
    ),
  ));

test('a key that is streamed in pieces is still concealed, and no other text is lost', () =>
  holds(
    fc.property(anyText, anyText, chunkSize, (before, after, size) => {
      const secrets = new Secrets({ MY_TOKEN: 'made-up-secret-value' });
      const words = new WholeWords();
      const text = `${before}made-up-secret-value${after}`;
      const events = [...chunksOf(text, size).map((piece) => ({ type: 'text', text: piece })), { type: 'turn.ended' }];
      const shown = events
        .flatMap((event) => words.pass({ ...event, role: 'worker', at: 0 } as any))
        .map((event: any) => secrets.conceal(event.text ?? ''));
      expect(shown.join('')).toBe(`${before}[redacted $MY_TOKEN]${after}`);
      expect(secrets.reveal({ type: 'message', notes: [shown.join('')] } as any, new Map()).notes).toEqual([text]);
    }),
  ));

test('a cut never lands inside a character', () =>
  holds(fc.property(anyText, chunkSize, (text, limit) => (clip(text, limit) as any).isWellFormed())));

test('inert text holds no control character but newline and tab', () =>
  holds(
    fc.property(fc.string({ unit: 'binary-ascii' }), (text) =>
      [...inert(`\u001b[${text}`)].every((char) => char >= ' ' || '\n\t'.includes(char)),
    ),
  ));

test("the watchdog does not count a laptop's sleep", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const expired = vi.fn();
  awakeTimer(() => 60_000, expired);

  vi.setSystemTime(Date.now() + 8 * 3_600_000);
  vi.advanceTimersByTime(59_000);
  expect(expired).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1000);
  expect(expired).toHaveBeenCalledOnce();
});
