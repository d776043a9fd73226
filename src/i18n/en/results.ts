import { formatList } from '../format.ts';
import { counted } from './plural.ts';

export const summary = {
  outcome: {
    done: 'Done',
    limit: 'Not done: limit reached',
    budget: 'Not done: budget spent',
    stalled: 'Not done: stalled',
    blocked: 'Blocked: needs your answer',
    interrupted: 'Interrupted',
    failed: 'Failed',
    unfinished: 'Unfinished',
    running: 'Running',
    damaged: 'Damaged',
  },
  iterations: (count: number) => counted(count, 'iteration'),
  reason: 'Reason',
  question: 'Question',
  files: 'Files',
  file: { added: 'added  ', changed: 'changed', deleted: 'deleted' },
  noFiles: 'No file changed.',
  moreFiles: (count: number) => `and ${count} more`,
  committed: (commit: string) => `Committed as ${commit}.`,
  result: 'Result',
  reply: "The Worker's reply",
  checks: 'Checks',
  reviewedNotTested: 'None: the result was reviewed, not tested.',
  noChecks: 'None ran.',
  waivers: 'Waived by the Evaluator',
  spent: 'Spent',
  tokens: (count: string) => `${count} tokens`,
  next: 'Next',
  resume: 'Go on',
  yourWords: { blocked: 'your answer', stalled: 'a hint' },
  best: (checkpoint: number) => `Restore the best checkpoint (${checkpoint})`,
  review: 'Review',
  undo: 'Undo',
  scores: 'Scores',
  undoCommit: 'Undo the commit',
  doubtful: (paths: string[]) =>
    `Counted as the Worker's, though an edit of yours at the same moment would look the same: ${formatList(paths)}`,
};

export const commit = {
  nothing: 'Nothing was committed: the run left no change of its own to commit.',
  sharedFiles: (paths: string[]) =>
    `Nothing was committed: both you and the run changed ${formatList(paths)}. Review and commit by hand.`,
  operationUnderWay: (marker: string) =>
    `Nothing was committed: a merge or rebase is under way (${marker}). Finish it, then commit by hand.`,
  settingsChanged: (paths: string[]) =>
    `Nothing was committed: the run changed a file that your git settings include, which can name programs for git to run (${formatList(paths)}). Review it, then commit by hand.`,
  hooksChanged: (paths: string[]) =>
    `Nothing was committed: the run changed git hooks, which would run unconfined (${formatList(paths)}). Review them, then commit by hand.`,
  failed: (detail: string) =>
    `The commit did not go through. The changes are in your files; put this right and commit by hand: ${detail}`,
  inSubmodule: (paths: string[]) =>
    `Not committed: the run changed files of a submodule or nested repository (${formatList(paths)}). Commit them there, and then here.`,
  changedSince: 'Nothing was committed: the files changed just as the run ended. Review and commit by hand.',
  leftOut: (paths: string[]) => `Left out of the commit, as yours or made by a check: ${formatList(paths)}`,
};
