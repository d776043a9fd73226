import fc from 'fast-check';
import { test } from 'vitest';
import { parseFeed } from '../../src/research/arxiv.ts';
import { entry, feed } from '../fixtures/arxiv.ts';
import { anyText, holds } from '../support/properties.ts';

test('any title comes out of a feed on one line, with no way to close a tag', () =>
  holds(
    fc.property(
      anyText,
      (title) => !/[<>\n]/.test(parseFeed(feed(entry('http://arxiv.org/abs/1', `<${title}`, title)))[0].title),
    ),
  ));
