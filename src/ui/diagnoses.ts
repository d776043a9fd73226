import type { Catalogue } from '../i18n/index.ts';
import type { Diagnosis } from '../operations/doctor.ts';

export const diagnosisLines = (diagnoses: Diagnosis[], t: Catalogue): string[] =>
  diagnoses.map(
    ({ subject, ok, detail }) => `${ok ? t.doctor.ok : t.doctor.problem} ${subject.padEnd(8)} ${detail(t)}`,
  );
