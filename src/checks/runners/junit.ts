import { XMLParser } from 'fast-xml-parser';
import * as z from 'zod';
import type { TestCase } from './test-case.ts';

const SUITES = ['testsuites', 'testsuite'];
const LISTS = [...SUITES, 'testcase', 'failure', 'error'];

const problemsSchema = z.array(z.object({ message: z.string().optional(), '#text': z.string().optional() }).catch({}));
const caseSchema = z.object({
  name: z.string(),
  classname: z.string().default(''),
  status: z.string().optional(),
  skipped: z.unknown().optional(),
  failure: problemsSchema.default([]),
  error: problemsSchema.default([]),
});
const suiteSchema = z.looseObject({ testcase: z.array(z.unknown()).default([]) });

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  htmlEntities: true,
  processEntities: { maxTotalExpansions: Number.POSITIVE_INFINITY, maxExpandedLength: Number.POSITIVE_INFINITY },
  isArray: (name, _path, _isLeaf, isAttribute) => !isAttribute && LISTS.includes(name),
});

function caseOf(element: unknown): TestCase[] {
  const parsed = caseSchema.safeParse(element).data;
  if (!parsed) return [];
  const { name, classname, skipped, status = '' } = parsed;
  const problems = [...parsed.failure, ...parsed.error];
  const wasSkipped = skipped !== undefined || /^(notrun|disabled|skipped)$/.test(status);
  const output = problems.map((problem) => problem['#text'] ?? problem.message ?? '').join('\n');
  const result = problems.length > 0 ? 'failed' : wasSkipped ? 'skipped' : 'passed';
  return [{ runner: 'junit', file: classname === name ? '' : classname, name, status: result, output }];
}

function casesIn(element: unknown): TestCase[] {
  const suite = suiteSchema.safeParse(element).data;
  if (!suite) return [];
  return [...suite.testcase.flatMap(caseOf), ...SUITES.flatMap((name) => [suite[name] ?? []].flat().flatMap(casesIn))];
}

/** The tests of a JUnit report. Any other text has none. */
export function readJunit(xml: string): TestCase[] {
  // No report declares entities, and declared ones could expand without end.
  if (!xml.includes('<testsuite') || /<!DOCTYPE[^>]*\[/.test(xml.slice(0, xml.indexOf('<testsuite')))) return [];
  try {
    return casesIn(parser.parse(xml));
  } catch {
    return [];
  }
}
