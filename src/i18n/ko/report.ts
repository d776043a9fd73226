import type { Catalogue } from '../en/index.ts';

export const report: Catalogue['report'] = {
  criteria: '기준',
  met: { yes: '충족', no: '미충족', unknown: '미평가' },
  iterations: '반복별 기록',
  start: '첫 수정 전',
  best: '가장 좋은 단계',
  recurring: '되풀이된 지적',
  byRole: '역할별 사용량',
  turns: (count) => `${count}턴`,
  chart: '반복별 점수와 검사',
  chartKey: '선은 총점, 칸은 검사 결과입니다 (초록 통과, 빨강 실패, 회색 없음).',
  patchCut: (lines) => `… ${lines}줄 생략. 전체는 "agentforge diff N"으로 보세요`,
  noRunsYet: '아직 실행 기록이 없습니다.',
  imported: '가져옴',
  saved: (path, backup) => `${path}에 저장했습니다.${backup ? ` 원래 있던 파일은 ${backup}에 보관했습니다.` : ''}`,
  importedRun: (show) => `보기 전용으로 가져왔습니다. 보려면: ${show}`,
  notAnExport: (path, detail) =>
    `${path}: AgentForge에서 내보낸 파일이 아닙니다 (${detail}). "agentforge export --format json"으로 만드세요.`,
  alreadyHere: (run) => `이 폴더에서 만든 실행이어서 가져올 필요가 없습니다: ${run}. "agentforge show"를 쓰세요.`,
  viewOnly: (run) => `가져온 실행은 보기 전용입니다: ${run}. show, diff, export를 쓰세요.`,
  needsRepository: (dir) => `${dir} 폴더는 실행 기록을 담을 git 저장소가 아닙니다. -d로 저장소를 지정하세요.`,
  lesson: (id, text, runs) => `${id}  ${text} (실행 ${runs}개)`,
  noLessons: '교훈이 없습니다. 같은 지적이 두 실행에서 나오면 교훈으로 남습니다.',
  noSuchLesson: (id) => `${id}번 교훈이 없습니다. "agentforge lessons"에 나오는 번호나 "all"을 지정하세요.`,
  damagedLessons: (path, detail) =>
    `${path} 파일을 읽을 수 없습니다 (${detail}). "agentforge lessons --delete all"을 실행하세요.`,
};
