import { setTimeout as delay } from 'node:timers/promises';
import { XMLParser } from 'fast-xml-parser';
import pLimit from 'p-limit';
import * as z from 'zod';
import { clip } from '../text/clip.ts';

/** arXiv's terms: one request every three seconds, over one connection. */
const PAUSE_MS = 3000;
const oneConnection = pLimit(1);
let nextAllowed = 0;

const TIMEOUT_MS = 20_000;
const MAX_RESULTS = 5;
const MAX_TERMS = 6;
const MAX_ABSTRACT_CHARS = 1200;

export interface Paper {
  title: string;
  url: string;
  abstract: string;
}

/** On one line and without angle brackets, so that it cannot close the quotation that it is put in. */
const quotable = z
  .string()
  .transform((text) => text.replace(/\s+/g, ' ').replaceAll('<', '‹').replaceAll('>', '›').trim());
const entrySchema = z.object({ id: quotable, title: quotable, summary: quotable });
const feedSchema = z.object({
  feed: z.union([
    z.object({ entry: z.array(entrySchema).default([]) }),
    z.literal('').transform(() => ({ entry: [] })),
  ]),
});

export function parseFeed(xml: string): Paper[] {
  const parser = new XMLParser({ parseTagValue: false, isArray: (name) => name === 'entry' });
  const entries = feedSchema.parse(parser.parse(xml)).feed.entry;
  // arXiv reports an error as a feed with one entry.
  const error = entries.find(({ id }) => id.includes('/api/errors'));
  if (error) throw new Error(error.summary);
  return entries
    .filter(({ id }) => /^https?:\/\/arxiv\.org\/abs\/[\w./-]+$/.test(id))
    .slice(0, MAX_RESULTS)
    .map(({ id, title, summary }) => ({
      title: clip(title, 300),
      url: id.replace('http:', 'https:'),
      abstract: clip(summary, MAX_ABSTRACT_CHARS).replaceAll('\n', ' '),
    }));
}

export function searchArxiv(endpoint: string, keywords: string, signal: AbortSignal): Promise<Paper[]> {
  const terms = (keywords.match(/[\p{L}\p{N}]+/gu) ?? [])
    .filter((word) => !/^(and|or|andnot)$/i.test(word))
    .slice(0, MAX_TERMS);
  const query = new URLSearchParams({
    search_query: terms.map((term) => `all:${term}`).join(' AND '),
    max_results: String(MAX_RESULTS),
    sortBy: 'relevance',
  });
  return oneConnection(async () => {
    await delay(Math.max(0, nextAllowed - Date.now()), undefined, { signal });
    try {
      const response = await fetch(`${endpoint}?${query}`, {
        signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
      });
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      return parseFeed(await response.text());
    } finally {
      nextAllowed = Date.now() + PAUSE_MS;
    }
  });
}
