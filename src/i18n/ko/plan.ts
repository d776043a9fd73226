import type { Catalogue } from '../en/index.ts';
import { shellWord } from '../format.ts';

const from = (sections: string): string => (sections ? `${sections}에서 ` : '');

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
    notes: '메모',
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
  allTicked: (source) =>
    `${source}에 남은 일이 없습니다. 모든 작업이나 스토리가 완료로 표시되어 있습니다. 진행할 항목의 표시를 지우거나 "## 완료 기준" 아래에 기준을 적으세요.`,
  badJson: (source) => `${source}은(는) 올바른 JSON이 아닙니다. 파일을 고치거나 계획을 Markdown으로 쓰세요.`,
  badStories: (source, field) =>
    `${source}: "${field}"이(가) 없거나 비어 있거나 형식이 다릅니다. JSON 계획에는 "userStories"가, 스토리마다 문자열 목록인 "acceptanceCriteria"가 있어야 합니다. 파일을 고치거나 계획을 Markdown으로 쓰세요.`,
  yaml: (source) =>
    `${source}은(는) YAML이라서 계획으로 읽지 않습니다. Markdown으로 쓰고 "## 완료 기준" 아래에 기준을 적으세요.`,
  read: {
    counts: (source, criteria, criteriaFrom, checks, checksFrom) =>
      `${source}: ${from(criteriaFrom)}기준 ${criteria}개, ${from(checksFrom)}검사 ${checks}개를 읽었습니다.`,
    instead: {
      verification: '기준이 따로 없어 검증 항목으로 평가합니다.',
      tasks: '기준이 따로 없어 남은 작업으로 평가합니다.',
    },
    tickedTasks: (count) => `완료로 표시된 ${count}개는 평가하지 않습니다.`,
    tickedCriteria: (count) => `체크된 ${count}개도 똑같이 평가합니다.`,
    notRun: (texts) => `실행하지 않는 내용: ${texts}. 명령을 실행하려면 명령만 백틱이나 sh 블록 안에 적으세요.`,
    outOfScope: (sections) => `범위 밖으로 전달: ${sections}.`,
    background: (sections) => `배경으로 전달: ${sections}.`,
  },
  badInteraction: (source, line) =>
    `${source}: "${line}"은(는) 단계가 아닙니다. click "이름", hover "이름", type "이름" "글", reload, expect "글" 형식으로 쓰세요.`,
  needsPreview: '계획에 상호작용이 있지만 실행할 페이지가 없습니다. --preview를 추가하거나 계획에서 상호작용을 빼세요.',
};
