import type { Catalogue } from '../i18n/index.ts';
import { escapeControls } from '../text/inert.ts';

const MAX_LINES_IN_ALL = 60_000;
const MAX_LINE_CHARS = 400;

/** The lines of one patch that a report shows. The more iterations there are, the fewer each gets. */
export function excerpt(patch: string, iterations: number, t: Catalogue): string[] {
  const most = Math.max(30, Math.min(2000, Math.floor(MAX_LINES_IN_ALL / iterations)));
  const lines = patch === '' ? [] : patch.trimEnd().split(/\r?\n/);
  const shown = lines
    .slice(0, most)
    // Spelled out, not dropped: a reviewer has to see that the code holds them.
    .map(escapeControls)
    .map((line) => (line.length > MAX_LINE_CHARS ? `${[...line].slice(0, MAX_LINE_CHARS).join('')}…` : line));
  return lines.length > most ? [...shown, t.report.patchCut(lines.length - most)] : shown;
}

export function lineKind(line: string): 'file' | 'hunk' | 'added' | 'removed' | undefined {
  if (/^(diff |index |\+\+\+ |--- )/.test(line)) return 'file';
  return ({ '@': 'hunk', '+': 'added', '-': 'removed' } as const)[line.charAt(0)];
}
