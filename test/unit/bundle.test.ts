import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UsageError } from '../../src/index.ts';
import { parseBundle } from '../../src/report/bundle.ts';
import { holds } from '../support/properties.ts';

test('any JSON that is not an export is refused as wrong usage', () =>
  holds(
    fc.property(
      fc.jsonValue(),
      (value) =>
        void expect(() =>
          parseBundle(JSON.stringify({ agentforgeExport: 1, patches: {}, images: {}, events: value }), 'x'),
        ).toThrow(UsageError),
    ),
  ));
