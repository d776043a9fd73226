import { listModels } from '../../operations/providers.ts';
import { printJson, printLines } from '../../ui/text.ts';
import type { Action } from '../flags.ts';

export const action: Action = async ({ flags, settings, operands: [backend = settings.backend] }, t) => {
  const models = await listModels({ dir: flags.dir, settings: { ...settings, backend } });
  if (flags.json) for (const model of models) printJson({ model });
  else printLines(models.length > 0 ? models : [t.api.noModels]);
  return 0;
};
