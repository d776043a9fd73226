import { listProviders } from '../../operations/providers.ts';
import { printJson, printLines } from '../../ui/text.ts';
import type { Action } from '../flags.ts';

export const action: Action = async ({ flags }, t) => {
  const providers = await listProviders(flags);
  const lines = providers.map(({ name, baseUrl, ready, needs, keyVariable = '' }) => {
    const state = ready ? t.api.ready : needs === 'key' ? t.api.needsKey(keyVariable) : t.api.notRunning;
    return `${name.padEnd(13)} ${baseUrl.padEnd(49)} ${state}`;
  });
  if (flags.json) providers.forEach(printJson);
  else printLines(lines);
  return 0;
};
