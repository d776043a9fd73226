import type { Catalogue } from '../en/index.ts';
import type { Failure } from '../en/run.ts';
import { formatDuration, formatList, shellWord } from '../format.ts';

export const run: Catalogue['run'] = {
  role: {
    worker: '작업자',
    evaluator: '평가자',
    planner: '계획자',
    strategist: '전략가',
    memory: '기록자',
    analyst: '분석가',
    investigator: '조사자',
    critic: '레드 팀',
    judge: '심판',
    navigator: '길잡이',
    scout: '제안자',
  },
  payer: { key: 'API 키로 과금', subscription: '구독으로 사용', provider: '설정한 제공자가 과금', nobody: '과금 없음' },
  started: (id, goal) => `실행 ${id}: ${goal}`,
  resumed: (id) => `실행 ${id} 이어서 진행`,
  iteration: (number) => `[반복 ${number}]`,
  amended: (text) => `추가한 내용: ${text}`,
  tool: {
    run: (command) => `실행: ${command}`,
    read: (path) => `읽기: ${path}`,
    edit: (path) => `쓰기: ${path}`,
    other: (name) => `도구: ${name}`,
  },
  checkpoint: (number, files) => `체크포인트 ${number}: 파일 ${files}개 변경`,
  checkStatus: { passed: '통과', failed: '실패', 'timed-out': '시간 초과' },
  checkNote: { unchanged: '같은 트리여서 다시 실행하지 않음', flaky: '같은 트리에서 실패한 뒤 통과' },
  criteriaMet: (met, all) => `기준 ${met}/${all}`,
  failed: {
    missing: '설치되지 않음.',
    flag: '옵션 거부.',
    auth: '로그인 거부.',
    model: '없는 모델.',
    billing: '잔액 없음.',
    transient: '오류.',
    rate: '요청 속도 제한.',
    limit: '사용량 한도.',
    overflow: '컨텍스트 초과.',
    silence: '응답 없음.',
    unreadable: '읽을 수 없는 응답.',
    'cut-off': '응답 잘림.',
    unreachable: '연결 안 됨.',
  },
  waiting: {
    retry: (span) => `${span} 뒤에 다시 시도합니다`,
    limit: (span, clock) => `한도가 풀리는 ${clock}까지 ${span} 동안 기다립니다`,
  },
  timeLeft: (span) => `남은 대기 시간 ${span}`,
  overruled: {
    unmet: 'DONE 불인정: 충족되지 않은 기준이 있습니다.',
    incomplete: 'DONE 불인정: 두 번 모두 빠뜨린 기준이나 남은 지적이 있었습니다.',
    checks: 'DONE 불인정: 실패한 검사가 있습니다.',
    'tests-changed': 'DONE 불인정: 테스트나 테스트 설정이 승인 없이 바뀌었습니다.',
    'tree-changed': 'DONE 불인정: 평가자에게 넘긴 뒤에 파일이 바뀌었습니다. 다시 평가합니다.',
    steered: 'DONE 보류: 사용자가 추가한 내용이 있습니다.',
    score: 'DONE 불인정: 총점이 목표에 못 미칩니다.',
  },
  unapprovedChange: (path) =>
    `${path} 파일은 검사 내용을 좌우하는데 변경이 승인되지 않았습니다. 기준에 꼭 필요하지 않다면 되돌리세요.`,
  stall: {
    'no-change': '정체: 두 번의 반복에서 새로운 변경이 없었습니다.',
    'same-output': '정체: 검사가 세 번 똑같이 실패했습니다.',
    'same-findings': '정체: 같은 지적이 세 번 남았습니다.',
  },
  stalled: '전략을 두 번 바꿨지만 진전이 없었습니다.',
  iterationLimit: (limit) => `반복 한도 ${limit}회에 도달했습니다. 계속하려면 -n을 늘려 이어서 실행하세요.`,
  budgetSpent: {
    run: (flag, limit) => `${flag} ${limit} 한도에 도달했습니다. 계속하려면 ${flag} 값을 늘려 이어서 실행하세요.`,
    planning: (flag, limit) => `계획 중에 ${flag} ${limit} 한도에 도달했습니다. ${flag} 값을 늘려 다시 계획하세요.`,
  },
  limitOutlastsWait: (backend, detail, maxWait) =>
    `${backend} 사용량 한도가 --max-wait ${formatDuration(maxWait)} 안에 풀리지 않습니다 (${detail}). 나중에, 또는 --fallback과 함께 이어서 실행하세요.`,
  stopping: '멈추고 체크포인트를 저장하는 중입니다. 바로 끝내려면 Ctrl+C를 한 번 더 누르세요.',
  interrupted: '요청에 따라 멈췄습니다. 지금까지의 작업은 저장되었습니다.',
  diskFull: (detail) => `디스크가 가득 찼습니다 (${detail}). 공간을 확보한 뒤 이어서 실행하세요.`,
  unexpected: (detail) => `예상하지 못한 오류: ${detail}. "agentforge doctor"로 원인을 확인해 보세요.`,
  outOfPatience: (patience) => `${patience}번 연속으로 점수가 나아지지 않았습니다.`,
  restored: (checkpoint, undo) =>
    `체크포인트 ${checkpoint} 상태로 돌아갔습니다.${undo ? ` 그 전의 파일은 체크포인트 ${undo}에 있습니다.` : ''}`,
};

export const notice: Catalogue['notice'] = {
  repositoryCreated: (dir) => `${dir} 폴더가 git 저장소가 아니어서 체크포인트를 담기 위해 "git init"을 실행했습니다.`,
  noSandbox: '샌드박스가 꺼져 있습니다. 명령과 검사가 사용자와 같은 권한으로 실행됩니다.',
  notCovered: (paths) =>
    `체크포인트에 담기지 않아 되돌리기에서 제외됩니다 (의존성, 50 MB 초과, 읽기 불가): ${formatList(paths)}`,
  checkFound: (command) => `검사를 찾았습니다: ${command}`,
  protectedRestored: (paths, undo) =>
    `보호된 경로를 되돌렸습니다: ${formatList(paths)}. 바뀐 내용은 체크포인트 ${undo}에 있습니다.`,
  adviserFailed: (role, why) => `${role} 역할의 조언 없이 계속합니다: ${why}`,
  diminishingReturns: (gain) => `개선 폭이 줄었습니다: 점수가 ${gain}만 올랐습니다.`,
};

const quoted = (detail: string): string => (detail ? ` (${detail})` : '');
const gaveUp = ({ backend, detail }: Failure): string =>
  `${backend} 오류가 계속됩니다${quoted(detail)}. 복구되면 이어서 실행하세요.`;

export const failure: Catalogue['failure'] = {
  missing: ({ backend, install }) => `${backend}: 설치되어 있지 않습니다. 설치: ${install}`,
  flag: ({ backend, detail, install }) =>
    `이 버전의 ${backend}에서 AgentForge의 요청이 거부되었습니다${quoted(detail)}. ${install ? `AgentForge나 CLI를 업데이트하세요: ${install}` : '역할 설정을 확인하세요.'}`,
  auth: ({ backend, detail, login }) =>
    `${backend}: 로그인되어 있지 않거나 키가 거부되었습니다${quoted(detail)}. 로그인: ${login}`,
  model: ({ backend, detail }) =>
    `${backend}에 그 모델이 없습니다${quoted(detail)}. --worker-model이나 --eval-model로 다른 모델을 고르세요.`,
  billing: ({ backend, detail }) =>
    `${backend} 잔액이 없습니다${quoted(detail)}. 충전하거나 다른 백엔드(-b)로 이어서 실행하세요.`,
  transient: gaveUp,
  rate: gaveUp,
  limit: gaveUp,
  stopped: gaveUp,
  overflow: ({ backend, detail }) =>
    `새 대화에서도 프롬프트가 ${backend}의 컨텍스트를 넘습니다${quoted(detail)}. 목표를 줄이거나 더 큰 모델을 고르세요.`,
  silence: ({ backend }) =>
    `${backend} 응답이 네 번이나 끊겼습니다. 연결을 확인하거나 --idle-timeout을 늘려 이어서 실행하세요.`,
  unreadable: ({ backend, detail }) =>
    `${backend} 응답이 두 번 모두 비었거나 잘렸거나 모호했습니다${quoted(detail.slice(0, 300))}. 이어서 실행하거나 다른 모델을 써 보세요.`,
  'cut-off': ({ backend }) =>
    `${backend} 응답이 두 번 모두 출력 한도에서 잘렸습니다. 역할의 max-output을 늘리거나 다른 모델을 고르세요.`,
  unreachable: ({ backend, detail }) =>
    `${backend}에 연결할 수 없습니다${quoted(detail)}. 서버를 시작하거나 --base-url로 주소를 고치세요.`,
};

export const head: Catalogue['head'] = {
  switched: (expected, now, detached) =>
    `이 실행은 ${expected}에서 시작했는데 HEAD가 지금은 ${now}에 있습니다. "git switch ${detached ? '--detach ' : ''}${shellWord(expected)}" 명령으로 돌아간 뒤 이어서 실행하거나 되돌리세요. 지금 위치에서 하려면 --accept-head를 붙이세요.`,
  rewritten: (branch, commit) =>
    `${branch}이(가) 리셋되거나 리베이스되어, 실행이 시작된 커밋 ${commit}이(가) 더는 들어 있지 않습니다. 지금의 파일에서 이어서 실행하거나 되돌리려면 --accept-head를 붙이세요.`,
};
