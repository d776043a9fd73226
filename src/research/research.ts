import { causeOf } from '../backends/api/http.ts';
import type { Settings } from '../config/settings.ts';
import type { Emit } from '../events.ts';
import { catalogues } from '../i18n/index.ts';
import template from '../roles/prompts/papers.txt?raw';
import { render } from '../roles/render.ts';
import type { Paper } from './arxiv.ts';

const MAX_SEARCHES = 3;

/** Runs the searches that a role asked for, and returns their results as text for its next prompt. */
export type Research = (searches: string[]) => Promise<string>;

export function researchFor(
  { research, arxivUrl, lang }: Settings,
  emit: Emit,
  signal: AbortSignal,
): Research | undefined {
  if (!research) return undefined;
  return async (searches) => {
    const { searchArxiv } = await import('./arxiv.ts');
    const found = new Map<string, Paper>();
    for (const query of searches.slice(0, MAX_SEARCHES)) {
      try {
        const papers = await searchArxiv(arxivUrl, query, signal);
        for (const paper of papers) found.set(paper.url, paper);
        emit({ type: 'sources', query, sources: papers.map(({ title, url }) => ({ title, url })) });
      } catch (error) {
        signal.throwIfAborted();
        emit({
          type: 'notice',
          code: 'search-failed',
          text: catalogues[lang].preview.searchFailed(query, causeOf(error)),
        });
      }
    }
    return render(template, { papers: [...found.values()] });
  };
}
