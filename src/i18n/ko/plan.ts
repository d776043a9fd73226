import { shellWord } from '../format.ts';
import type { Catalogue } from '../index.ts';

export const plan: Catalogue['plan'] = {
  headings: {
    goal: '목표',
    decisions: '결정 사항',
    components: '컴포넌트',
    steps: '단계',
    criteria: '완료 기준',
    checks: '검사',
    interactions: '상호작용',
    sources: '출처',
  },
  recommended: '추천',
  ownAnswer: '직접 입력',
  question: '이 계획대로 진행할까요?',
  choices: { accept: '수락', change: '수정 요청', edit: '편집기에서 고치기', cancel: '취소' },
  whatToChange: '무엇을 바꿀까요?',
  editing: '다 고쳤으면 저장하고 편집기를 닫으세요.',
  cancelled: '계획을 취소했습니다. 바뀐 것은 없습니다.',
  howToRun: (path) => `실행하려면: agentforge --plan ${shellWord(path)}`,
  needsTerminal: '계획을 세우려면 질문할 터미널이 필요합니다. 추천 답변을 쓰려면 --yes를 붙이세요.',
  noCriteria: (source) => `${source}에 기준이 없습니다. "## 완료 기준" 제목 아래에 적으세요.`,
  badInteraction: (source, line) =>
    `${source}: "${line}"은(는) 단계가 아닙니다. click "이름", hover "이름", type "이름" "글", reload, expect "글" 형식으로 쓰세요.`,
  needsPreview: '계획에 상호작용이 있지만 실행할 페이지가 없습니다. --preview를 추가하거나 계획에서 상호작용을 빼세요.',
};
