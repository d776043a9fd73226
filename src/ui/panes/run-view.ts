import type { ForgeEvent } from '../../events.ts';
import { formatDuration } from '../../i18n/format.ts';
import type { Catalogue } from '../../i18n/index.ts';
import { roleName, trendText, usageText } from '../../report/summary.ts';
import { addUsage, NO_USAGE, type Usage } from '../../values.ts';
import { describe, type Line } from '../describe.ts';
import { Pane } from './pane.ts';

const SHOWN_OUTPUT_LINES = 3;
const SHOWN_SCORES = 4;

export interface Side {
  readonly pane: Pane;
  role: string;
  backend: string;
  busy: boolean;
}

const side = (role: string): Side => ({ pane: new Pane(), role, backend: '', busy: false });

/** What the screen shows of a run: the Worker on one side, checks and every reading role on the other. */
export class RunView {
  readonly left = side('worker');
  readonly right = side('evaluator');
  /** The parallel lanes that are at work. */
  readonly lanes = new Map<string, { name: string; backend: string; iteration: number; latest: Line }>();
  readonly notices: Line[] = [];
  readonly #started = Date.now();
  #usage: Usage = NO_USAGE;
  #iteration = 0;
  #limit = '';
  #scores: number[] = [];
  #waitUntil = 0;
  /** A reply in JSON is shown only once it has been read. */
  #replyIsData = false;

  constructor(private readonly dir: string) {}

  add(event: ForgeEvent, t: Catalogue): void {
    const lines = describe(event, t, this.dir);
    if (event.type === 'usage') this.#usage = addUsage(this.#usage, event.usage);
    if (event.type === 'notice') this.notices.push(...lines);
    if (event.lane === undefined) this.#addToPanes(event, lines, t);
    else this.#addToLane(event.lane, event, lines[0]);
    if (event.type === 'lane.ended') this.lanes.delete(event.name);
  }

  /** Each side's title, as in `WORKER · codex`. */
  titleOf({ role, backend }: Side, t: Catalogue): string {
    return [roleName(role, t).toUpperCase(), backend].filter(Boolean).join(' · ');
  }

  status(t: Catalogue): string {
    const waitLeft = this.#waitUntil - Date.now();
    const wholeSeconds = (ms: number): string => formatDuration(Math.max(1, Math.round(ms / 1000)) * 1000);
    return [
      ...(waitLeft > 0 ? [t.run.timeLeft(wholeSeconds(waitLeft))] : []),
      t.shell.progress(this.#iteration, this.#limit),
      wholeSeconds(Date.now() - this.#started),
      usageText(this.#usage, t),
      ...(this.#scores.length > 0 ? [trendText(this.#scores)] : []),
    ].join(' · ');
  }

  #addToLane(name: string, event: ForgeEvent, latest: Line | undefined): void {
    const lane = this.lanes.get(name) ?? { name, backend: '', iteration: 0, latest: { tone: 'plain', text: '' } };
    if (event.type === 'turn.started' && event.role === this.left.role) lane.backend = event.backend;
    if (event.type === 'iteration.started') lane.iteration = event.iteration;
    else if (latest) lane.latest = latest;
    this.lanes.set(name, lane);
  }

  #addToPanes(event: ForgeEvent, lines: Line[], t: Catalogue): void {
    const { left, right } = this;
    const judging =
      'role' in event
        ? event.role !== left.role
        : [
            'check.started',
            'checks.ended',
            'tests.tried',
            'trial',
            'verdict',
            'stall',
            'lane.ended',
            'preview',
            'sources',
          ].includes(event.type);
    const side = judging ? right : left;
    switch (event.type) {
      case 'run.started':
      case 'run.resumed':
        this.#limit = String(event.settings.maxIterations);
        if (event.type === 'run.resumed') [this.#usage, this.#iteration] = [event.usage, event.iterations];
        break;
      case 'role.ready':
        side.backend = event.backend;
        break;
      case 'iteration.started':
        this.#iteration = event.iteration;
        right.pane.add(...lines);
        break;
      case 'turn.started':
        Object.assign(side, { role: event.role, backend: event.backend, busy: true });
        this.#replyIsData = false;
        this.#waitUntil = 0;
        break;
      case 'text':
        if (judging) this.#replyIsData ||= /^\s*(\{|```)/m.test(event.text);
        if (!(judging && this.#replyIsData)) side.pane.stream(event.text);
        break;
      case 'tool.ended': {
        const output = event.output.trimEnd().split('\n').slice(-SHOWN_OUTPUT_LINES).filter(Boolean);
        side.pane.add(...output.map((text): Line => ({ tone: 'quiet', text: `  ${text}` })));
        break;
      }
      case 'check.started':
        side.pane.add({ tone: 'quiet', text: `> ${t.run.tool.run(event.command.replaceAll('\n', ' '))}` });
        break;
      case 'verdict':
        if (event.total !== undefined) this.#scores = [...this.#scores, event.total].slice(-SHOWN_SCORES);
        break;
      case 'wait.started':
        this.#waitUntil = event.until;
        break;
      case 'turn.ended':
      case 'turn.failed':
        side.busy = false;
        side.pane.add();
        break;
    }
    const mark = (line: Line): Line =>
      event.type === 'checks.ended' && line.tone !== 'quiet'
        ? { ...line, text: `${line.tone === 'good' ? '✓' : '✗'} ${line.text}` }
        : line;
    if (lines.length > 0) side.pane.add(...lines.map(mark));
  }
}
