import type { Catalogue } from '../en/index.ts';
import { formatList } from '../format.ts';

export const summary: Catalogue['summary'] = {
  outcome: {
    done: '완료',
    limit: '미완료: 한도 도달',
    budget: '미완료: 예산 소진',
    stalled: '미완료: 정체',
    blocked: '대기: 답변 필요',
    interrupted: '중단됨',
    failed: '실패',
    unfinished: '끝나지 않음',
    running: '실행 중',
    damaged: '손상됨',
  },
  iterations: (count) => `반복 ${count}회`,
  reason: '판단 이유',
  question: '질문',
  files: '결과물 위치',
  file: { added: '추가', changed: '수정', deleted: '삭제' },
  noFiles: '바뀐 파일이 없습니다.',
  moreFiles: (count) => `외 ${count}개`,
  committed: (commit) => `커밋했습니다: ${commit}`,
  result: '결과 요약',
  reply: '작업자의 답변',
  checks: '검사',
  reviewedNotTested: '없음: 검토만 했고 테스트하지는 않았습니다.',
  noChecks: '실행한 검사가 없습니다.',
  waivers: '평가자가 승인한 예외',
  spent: '사용량',
  tokens: (count) => `토큰 ${count}`,
  next: '다음 단계',
  resume: '이어서 실행',
  yourWords: { blocked: '답변', stalled: '힌트' },
  best: (checkpoint) => `가장 좋은 체크포인트(${checkpoint}) 복원`,
  review: '변경 보기',
  undo: '되돌리기',
  scores: '점수',
  undoCommit: '커밋 되돌리기',
  doubtful: (paths) =>
    `작업자의 변경으로 보았지만 같은 때에 사용자가 고친 것과 구별할 수 없습니다: ${formatList(paths)}`,
};

export const commit: Catalogue['commit'] = {
  nothing: '커밋하지 않았습니다: 이 실행의 변경 중 커밋할 것이 없습니다.',
  sharedFiles: (paths) =>
    `커밋하지 않았습니다: 사용자와 이 실행이 함께 바꾼 파일이 있습니다 (${formatList(paths)}). 검토한 뒤 직접 커밋하세요.`,
  operationUnderWay: (marker) =>
    `커밋하지 않았습니다: 병합이나 리베이스가 진행 중입니다 (${marker}). 끝낸 뒤 직접 커밋하세요.`,
  settingsChanged: (paths) =>
    `커밋하지 않았습니다: git 설정에 포함되어 git이 실행할 프로그램을 지정할 수 있는 파일이 바뀌었습니다 (${formatList(paths)}). 검토한 뒤 직접 커밋하세요.`,
  hooksChanged: (paths) =>
    `커밋하지 않았습니다: 격리 없이 실행될 git 훅이 바뀌었습니다 (${formatList(paths)}). 검토한 뒤 직접 커밋하세요.`,
  failed: (detail) =>
    `커밋하지 못했습니다. 변경 내용은 파일에 남아 있으니 다음 문제를 해결하고 직접 커밋하세요: ${detail}`,
  inSubmodule: (paths) =>
    `커밋하지 않았습니다: 서브모듈이나 중첩 저장소의 파일이 바뀌었습니다(${formatList(paths)}). 그 저장소에서 먼저 커밋한 뒤 여기서 커밋하세요.`,
  changedSince: '커밋하지 않았습니다: 실행이 끝나는 순간에 파일이 바뀌었습니다. 검토한 뒤 직접 커밋하세요.',
  leftOut: (paths) => `사용자가 바꿨거나 검사가 만든 파일이어서 커밋에서 뺐습니다: ${formatList(paths)}`,
};
