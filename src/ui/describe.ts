import type { EventOf, ForgeEvent } from '../events.ts';
import { formatDuration } from '../i18n/format.ts';
import type { Catalogue } from '../i18n/index.ts';
import { checkText, laneText, roleName, scoreText, visitLines } from '../report/summary.ts';
import { addedLines, testLines, trialText } from '../report/tests.ts';
import { oneLine, shorten } from './text.ts';

const MAX_TITLE_CHARS = 200;

export type Tone = 'plain' | 'quiet' | 'heading' | 'good' | 'bad' | 'warning';

export interface Line {
  tone: Tone;
  text: string;
}

const line = (tone: Tone, text: string): Line => ({ tone, text: oneLine(text) });

function verdictLines({ verdict, criteria, reason, findings, total }: EventOf<'verdict'>, t: Catalogue): Line[] {
  const met = criteria.length > 0 ? t.run.criteriaMet(criteria.filter(({ met }) => met).length, criteria.length) : '';
  return [
    line(
      verdict === 'DONE' ? 'good' : 'warning',
      `${verdict} ${met} ${total === undefined ? '' : `· ${scoreText(total)}`}`,
    ),
    ...(reason ? [line('plain', reason)] : []),
    ...findings.map(({ id, problem }) => line('plain', `- ${id} ${problem}`)),
  ];
}

/** An event in words, for the panes and for plain output alike. `dir` is cut from the start of paths. */
export function describe(event: ForgeEvent, t: Catalogue, dir: string): Line[] {
  switch (event.type) {
    case 'run.started':
      return [line('heading', t.run.started(event.run, shorten(oneLine(event.goal), MAX_TITLE_CHARS)))];
    case 'run.resumed':
      return [line('heading', t.run.resumed(event.run))];
    case 'role.ready':
      return [
        line(
          'quiet',
          `${roleName(event.role, t)}: ${[event.backend, event.model, t.run.payer[event.payer]].filter(Boolean).join(' · ')}`,
        ),
      ];
    case 'notice':
      return [line('warning', event.text)];
    case 'iteration.started':
      return [line('heading', t.run.iteration(event.iteration))];
    case 'amendment':
      return [...event.notes, ...event.checks].map((text) => line('plain', t.run.amended(text)));
    case 'tool.started':
      return [
        line('quiet', `> ${t.run.tool[event.kind](shorten(event.title.replaceAll(`${dir}/`, ''), MAX_TITLE_CHARS))}`),
      ];
    case 'turn.failed':
      return event.kind === 'stopped'
        ? []
        : [line('bad', `${event.backend}: ${t.run.failed[event.kind]} ${shorten(event.message, MAX_TITLE_CHARS)}`)];
    case 'wait.started':
      return [
        line(
          'warning',
          t.run.waiting[event.cause](
            formatDuration(Math.ceil((event.until - event.at) / 1000) * 1000),
            new Date(event.until).toTimeString().slice(0, 5),
          ),
        ),
      ];
    case 'checkpoint':
      return event.iteration === 0 ? [] : [line('quiet', t.run.checkpoint(event.iteration, event.changed.length))];
    case 'checks.ended':
      return event.results.flatMap((result) => [
        line(result.status === 'passed' ? 'good' : 'bad', checkText(result, t)),
        ...testLines(result, t).map((text) => line('quiet', shorten(text, MAX_TITLE_CHARS))),
      ]);
    case 'tests.tried':
      return addedLines(event.tests, t).map((text) => line('quiet', shorten(text, MAX_TITLE_CHARS)));
    case 'trial':
      return [line('quiet', `${t.proof.trials}: ${trialText(event, t)}`)];
    case 'verdict':
      return verdictLines(event, t);
    case 'advice':
      return event.text
        ? `${roleName(event.role, t)}: ${event.text}`.split('\n').map((text) => line('plain', text))
        : [];
    case 'preview':
      return [
        ...visitLines(event, t).map((text) => line('quiet', text)),
        ...(event.problem && event.tree ? [line('bad', shorten(event.problem, MAX_TITLE_CHARS))] : []),
      ];
    case 'sources':
      return [line('quiet', t.preview.searched(event.query, event.sources.length))];
    case 'lane.started':
      return [line('plain', event.title)];
    case 'lane.ended':
      return [line(event.passed ? 'good' : 'bad', laneText(event, t))];
    case 'landed':
      return [
        line('plain', t.modes.landed(event.name, event.changed.length)),
        ...(event.conflicts.length > 0 ? [line('warning', t.modes.conflicts(event.name, event.conflicts))] : []),
      ];
    case 'restored':
      return [line('warning', t.run.restored(event.checkpoint, event.undo))];
    case 'done.revoked':
      return [line('warning', t.run.overruled[event.cause])];
    case 'stall':
      return [line('warning', t.run.stall[event.cause])];
    default:
      return [];
  }
}
