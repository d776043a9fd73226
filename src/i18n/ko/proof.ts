import type { Catalogue } from '../en/index.ts';
import { formatList } from '../format.ts';

export const proof: Catalogue['proof'] = {
  title: '테스트',
  counts: (passed, failed, skipped) =>
    [`통과 ${passed}개`, failed && `실패 ${failed}개`, skipped && `건너뜀 ${skipped}개`].filter(Boolean).join(', '),
  fixed: (names) => `고쳐짐 (${names.length}개): ${formatList(names)}`,
  added: {
    failed: (names) => `추가됨, 변경 전에는 실패 (${names.length}개): ${formatList(names)}`,
    passed: (names) => `추가됨, 변경 전에도 통과해서 변경의 증거가 되지 못함 (${names.length}개): ${formatList(names)}`,
    unknown: (names) => `추가됨, 시작 코드에서는 실행되지 않음 (${names.length}개): ${formatList(names)}`,
  },
  flaky: (names) => `불안정함, 같은 파일에서 실패한 뒤 통과: ${formatList(names)}`,
  failing: (names) => `실패: ${formatList(names)}`,
  missing: (names) => `건너뛰었거나 사라짐: ${formatList(names)}`,
  byExitCode: (commands) => `테스트 이름을 알 수 없어 종료 코드로만 판단함: ${formatList(commands)}`,
  trials: '평가자가 실행한 명령',
  trial: (command, atStart, status) => `${command}${atStart ? ' (시작 코드에서)' : ''}: ${status}`,
  caveats: '작업자가 밝힌 점',
  caveat: { assumed: (text) => `가정: ${text}`, 'not-done': (text) => `하지 않음: ${text}` },
  unapprovedLoss: (name) =>
    `"${name}" 테스트는 전에 실행되었는데 승인 없이 건너뛰었거나 사라졌습니다. 기준에 꼭 필요하지 않다면 다시 실행되게 하세요.`,
  cannotStart: (command) =>
    `"${command}" 명령을 시작할 수 없어, 시작될 때까지 DONE이 될 수 없습니다. 빠진 것을 설치하거나 --check로 다른 명령을 지정하세요.`,
  leftOut: (paths) =>
    `검사는 무시된 경로에 대한 작업자의 변경을 뺀 사본에서 실행됩니다: ${formatList(paths)}. 빌드가 필요하다면 검사 명령에 넣으세요.`,
  installFailed: (command) =>
    `검사용 사본에서 "${command}" 명령이 실패해 원래 의존성으로 검사합니다. --setup으로 동작하는 명령을 지정하세요.`,
  needsUncommitted: (commands, paths) =>
    `커밋하지 않았습니다: 커밋되지 않은 사용자의 변경(${formatList(paths)})이 없으면 ${formatList(commands)} 검사가 실패합니다. 검토한 뒤 직접 함께 커밋하세요.`,
  triedCheck: {
    passed: (command) => `계획의 검사 "${command}": 이미 통과합니다.`,
    failed: (command) => `계획의 검사 "${command}": 실행되며 아직은 실패합니다.`,
    'timed-out': (command) => `계획의 검사 "${command}": 시작은 되었고 끝까지 기다리지 않았습니다.`,
  },
  hopelessCheck: (command, why) => `계획의 검사 "${command}": 여기서 실행할 수 없어 뺐습니다 (${why}).`,
};
