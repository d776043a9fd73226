import { doctor } from '../../operations/doctor.ts';
import { diagnosisLines } from '../../ui/diagnoses.ts';
import { printJson, printLines } from '../../ui/text.ts';
import { EXIT_CODES } from '../exit-codes.ts';
import type { Action } from '../flags.ts';

export const action: Action = async ({ flags }, t) => {
  const { ready, diagnoses } = await doctor(flags);
  if (flags.json)
    printJson({ ready, diagnoses: diagnoses.map((diagnosis) => ({ ...diagnosis, detail: diagnosis.detail(t) })) });
  else printLines([...diagnosisLines(diagnoses, t), '', ready ? t.doctor.ready : t.doctor.notReady]);
  return ready ? 0 : EXIT_CODES.usage;
};
