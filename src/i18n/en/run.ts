import { formatDuration, formatList, shellWord } from '../format.ts';
import { counted } from './plural.ts';

export const run = {
  role: {
    worker: 'Worker',
    evaluator: 'Evaluator',
    planner: 'Planner',
    strategist: 'Strategist',
    memory: 'Memory',
    analyst: 'Analyst',
    investigator: 'Investigator',
    critic: 'Red team',
    judge: 'Judge',
    navigator: 'Navigator',
    scout: 'Scout',
  },
  payer: {
    key: 'billed to an API key',
    subscription: 'covered by a subscription',
    provider: 'billed by your provider',
    nobody: 'no charge',
  },
  started: (id: string, goal: string) => `Run ${id}: ${goal}`,
  resumed: (id: string) => `Resuming run ${id}`,
  iteration: (number: number) => `[Iter ${number}]`,
  amended: (text: string) => `You added: ${text}`,
  tool: {
    run: (command: string) => `Running ${command}`,
    read: (path: string) => `Reading ${path}`,
    edit: (path: string) => `Writing ${path}`,
    other: (name: string) => `Using ${name}`,
  },
  checkpoint: (number: number, files: number) => `Checkpoint ${number}: ${counted(files, 'file')} changed`,
  checkStatus: { passed: 'passed', failed: 'failed', 'timed-out': 'timed out' },
  checkNote: { unchanged: 'same tree, not run again', flaky: 'after failing on the same tree' },
  criteriaMet: (met: number, all: number) => `${met}/${all} criteria`,
  failed: {
    missing: 'not installed.',
    flag: 'option rejected.',
    auth: 'login refused.',
    model: 'unknown model.',
    billing: 'no credit.',
    transient: 'error.',
    rate: 'rate limit.',
    limit: 'usage limit.',
    overflow: 'context full.',
    silence: 'no answer.',
    unreadable: 'unreadable reply.',
    'cut-off': 'reply cut off.',
    unreachable: 'not reached.',
  },
  waiting: {
    retry: (span: string, _clock: string) => `Trying again in ${span}`,
    limit: (span: string, clock: string) => `Waiting ${span} for the limit to lift, until ${clock}`,
  },
  timeLeft: (span: string) => `${span} left to wait`,
  overruled: {
    unmet: 'DONE does not count: a criterion is not met.',
    incomplete: 'DONE does not count: twice it left out a criterion, or listed an open finding.',
    checks: 'DONE does not count: a check is failing.',
    'tests-changed': 'DONE does not count: tests or their set-up changed without approval.',
    'tree-changed':
      'DONE does not count: the files are no longer those that the Evaluator was given. They will be judged again.',
    steered: 'DONE does not count yet: the user has added something.',
    score: 'DONE does not count: the total score is below the target.',
  },
  unapprovedChange: (path: string) =>
    `${path} decides what the checks test, and its change was not approved. Restore it, unless the criteria need it.`,
  stall: {
    'no-change': 'Stuck: two iterations produced nothing new.',
    'same-output': 'Stuck: the checks failed in the same way three times.',
    'same-findings': 'Stuck: the same findings stayed open three times.',
  },
  stalled: 'Two changes of strategy brought no progress.',
  iterationLimit: (limit: number) =>
    `Reached the limit of ${counted(limit, 'iteration')}. Resume with a higher -n to go on.`,
  budgetSpent: {
    run: (flag: string, limit: string) => `Reached ${flag} ${limit}. Resume with a higher ${flag} to go on.`,
    planning: (flag: string, limit: string) => `Planning reached ${flag} ${limit}. Plan again with a higher ${flag}.`,
  },
  limitOutlastsWait: (backend: string, detail: string, maxWait: number) =>
    `${backend} is at a usage limit that outlasts --max-wait ${formatDuration(maxWait)} (${detail}). Resume later, or with --fallback.`,
  stopping: 'Stopping and saving a checkpoint. Press Ctrl+C again to exit at once.',
  interrupted: 'Stopped on request. The work so far is saved.',
  diskFull: (detail: string) => `The disk is full (${detail}). Free some space, then resume.`,
  unexpected: (detail: string) => `Unexpected error: ${detail}. "agentforge doctor" may show the cause.`,
  outOfPatience: (patience: number) => `${counted(patience, 'evaluation')} in a row brought no better score.`,
  restored: (checkpoint: number, undo?: string) =>
    `Went back to checkpoint ${checkpoint}.${undo ? ` What that replaced is in checkpoint ${undo}.` : ''}`,
};

export const notice = {
  repositoryCreated: (dir: string) =>
    `${dir} was not in a git repository, so "git init" was run there to hold the checkpoints.`,
  noSandbox: 'The sandbox is off: commands and checks can do all that you can.',
  notCovered: (paths: string[]) =>
    `Not in checkpoints (dependencies, over 50 MB or unreadable), so a rollback leaves them alone: ${formatList(paths)}`,
  checkFound: (command: string) => `Found a check: ${command}`,
  protectedRestored: (paths: string[], undo: string) =>
    `Put back protected paths: ${formatList(paths)}. Their changed form is in checkpoint ${undo}.`,
  adviserFailed: (role: string, why: string) => `Going on without the ${role}'s advice: ${why}`,
  diminishingReturns: (gain: number) => `Diminishing returns: the score rose by only ${gain}.`,
};

export interface Failure {
  backend: string;
  detail: string;
  install: string;
  login: string;
}

const quoted = (detail: string): string => (detail ? ` (${detail})` : '');
const gaveUp = ({ backend, detail }: Failure): string =>
  `${backend} kept failing${quoted(detail)}. Resume once it works again.`;

export const failure = {
  missing: ({ backend, install }: Failure) => `${backend} is not installed. Install it: ${install}`,
  flag: ({ backend, detail, install }: Failure) =>
    `This version of ${backend} rejects what AgentForge sends${quoted(detail)}. ${install ? `Update AgentForge or the CLI: ${install}` : "Check the role's settings."}`,
  auth: ({ backend, detail, login }: Failure) =>
    `${backend} is not logged in, or its key was refused${quoted(detail)}. Log in: ${login}`,
  model: ({ backend, detail }: Failure) =>
    `${backend} does not have that model${quoted(detail)}. Choose another with --worker-model or --eval-model.`,
  billing: ({ backend, detail }: Failure) =>
    `${backend} has no credit left${quoted(detail)}. Add some, or resume with another backend (-b).`,
  transient: gaveUp,
  rate: gaveUp,
  limit: gaveUp,
  stopped: gaveUp,
  overflow: ({ backend, detail }: Failure) =>
    `The prompt does not fit ${backend}'s context, even in a new conversation${quoted(detail)}. Shorten the goal, or choose a larger model.`,
  silence: ({ backend }: Failure) =>
    `${backend} stopped answering, four times over. Check your connection, or resume with a longer --idle-timeout.`,
  unreadable: ({ backend, detail }: Failure) =>
    `${backend} twice gave a reply that was empty, cut off or ambiguous${quoted(detail.slice(0, 300))}. Resume, perhaps with another model.`,
  'cut-off': ({ backend }: Failure) =>
    `${backend} twice ran into its output limit. Raise the role's max-output, or choose another model.`,
  unreachable: ({ backend, detail }: Failure) =>
    `${backend} cannot be reached${quoted(detail)}. Start its server, or correct the address with --base-url.`,
};

export const head = {
  switched: (expected: string, now: string, detached: boolean) =>
    `The run belongs to ${expected}, and HEAD is now at ${now}. Go back with "git switch ${detached ? '--detach ' : ''}${shellWord(expected)}", then resume or roll back. To do that here instead, add --accept-head.`,
  rewritten: (branch: string, commit: string) =>
    `${branch} has been reset or rebased, and no longer holds ${commit}, which the run began on. To resume or roll back in the files as they are now, add --accept-head.`,
};
