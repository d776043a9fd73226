import type { Catalogue } from '../en/index.ts';
import { agentFiles } from './agent-files.ts';
import { api, write } from './api.ts';
import { help, usage } from './cli.ts';
import { history } from './history.ts';
import { modes } from './modes.ts';
import { plan } from './plan.ts';
import { preview } from './preview.ts';
import { proof } from './proof.ts';
import { report } from './report.ts';
import { commit, summary } from './results.ts';
import { failure, head, notice, run } from './run.ts';
import { sandbox } from './sandbox.ts';
import { doctor, settings, setup } from './setup.ts';
import { demo, firstRun, shell } from './shell.ts';

export const ko: Catalogue = {
  language: 'ko',
  help,
  usage,
  settings,
  setup,
  doctor,
  run,
  notice,
  failure,
  summary,
  head,
  history,
  commit,
  shell,
  plan,
  firstRun,
  demo,
  report,
  api,
  write,
  modes,
  preview,
  proof,
  sandbox,
  agentFiles,
};
