import Mustache from 'mustache';
import type { Catalogue } from '../../i18n/index.ts';
import { inert } from '../../text/inert.ts';
import type { Bundle } from '../bundle.ts';
import { excerpt, lineKind } from '../patch-excerpt.ts';
import { reportOf } from '../run-report.ts';
import { iterationSection, overview, titleOf } from '../sections.ts';
import { chartOf } from './chart.ts';
import style from './page.css?raw';
import template from './page.mustache?raw';

/** Up to this many iterations are all unfolded. Beyond it, only the last is. */
const UNFOLDED = 12;

/** One self-contained page. It has no script, the template escapes every value, and its policy forbids any request. */
export function htmlReport({ events, patches, images }: Bundle, t: Catalogue): string {
  const report = reportOf(events);
  const { iterations } = report;
  const view = {
    style,
    lang: t.language,
    text: { ...t.report, screenshot: t.preview.screenshot },
    title: titleOf(report, t),
    outcome: report.outcome,
    goal: report.goal,
    run: report.run,
    startedAt: new Date(report.startedAt).toLocaleString(t.language, { timeZone: 'UTC', timeZoneName: 'short' }),
    criteria: report.criteria.map(({ id, text, met, evidence }) => {
      const state = met === undefined ? 'unknown' : met ? 'yes' : 'no';
      return { id, wording: text, evidence, state, label: t.report.met[state] };
    }),
    chart: chartOf(iterations),
    sections: overview(report, t).flatMap(({ title, lines }) => (lines.length > 0 ? { heading: title, lines } : [])),
    iterations: iterations.map((iteration) => {
      const { title, lines } = iterationSection(iteration, t);
      return {
        heading: title,
        lines,
        open: iteration.iteration > 0 && (iterations.length <= UNFOLDED || iteration === iterations.at(-1)),
        pictures: iteration.visits.flatMap(({ screenshots }) =>
          screenshots.flatMap((name) => (images[name] ? { name, data: images[name] } : [])),
        ),
        failures: iteration.checks.filter(({ output }) => output !== ''),
        patch: excerpt(patches[iteration.iteration] ?? '', iterations.length, t).map((code) => ({
          code,
          kind: lineKind(code),
        })),
      };
    }),
  };
  return Mustache.render(template, view, {}, { escape: (value) => Mustache.escape(inert(String(value))) });
}
