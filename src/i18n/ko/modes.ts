import type { Catalogue } from '../en/index.ts';
import { formatList } from '../format.ts';

export const modes: Catalogue['modes'] = {
  plan: {
    deepthink: ({ strategies, subStrategies, hypotheses, jobs }) =>
      `deepthink는 후보를 최대 ${strategies * subStrategies}개(각각 작업자와 평가자, 동시에 ${jobs}개), 조언자를 최대 ${hypotheses + 4}명 실행합니다.`,
    team: ({ jobs }) =>
      `team은 계획자를 실행한 뒤, 최대 12개 부분마다 작업자와 평가자를 실행합니다 (동시에 ${jobs}개).`,
    adaptive: ({ strategies, subStrategies }) =>
      `adaptive는 작업자와 평가자를 하나씩 실행하고, 막혔을 때만 조언자와 후보를 최대 ${strategies * subStrategies}개 실행합니다.`,
    refine: ({ stages }) => `refine은 작업자, 평가자, 제안자를 하나씩, 최대 ${stages}단계 동안 실행합니다.`,
  },
  startingLanes: (count, atOnce) => `작업자 ${count}명을 각자의 작업 트리에서 시작합니다 (동시에 ${atOnce}명).`,
  setupFailed: (command, output) =>
    `작업 트리에서 준비 명령 "${command}"이(가) 실패했습니다. --setup을 고치세요: ${output}`,
  landed: (name, files) => `${name} 병합: 파일 ${files}개`,
  conflicts: (name, paths) => `${name} 충돌: ${formatList(paths)}. 작업자가 해결합니다.`,
  lanes: '후보와 부분',
  checksPass: '검사 통과',
  checksFail: '검사 실패',
  kept: '채택',
};
