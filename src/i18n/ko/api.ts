import type { Catalogue } from '../en/index.ts';
import { formatList } from '../format.ts';

export const api: Catalogue['api'] = {
  ready: '준비됨',
  needsKey: (variable) => `${variable} 필요`,
  notRunning: '실행 중 아님',
  noModels: '이 백엔드는 모델 목록을 알려 주지 않습니다.',
  pickModel: (backend) => `${backend}의 어떤 모델을 쓸까요? 입력해서 찾으세요.`,
  modelNeeded: (backend, models) =>
    `${backend}에 쓸 모델을 --worker-model이나 --eval-model로 지정하세요. 목록: ${formatList(models) || '없음'}.`,
  cannotEdit: (backend) =>
    `${backend} 백엔드는 도구가 없는 모델이어서 코드를 고칠 수 없습니다. 이 모델을 구동할 CLI를 작업자로 쓰거나 (-b opencode, 또는 제공자를 설정한 codex) 평가를 맡기세요: --eval-backend ${backend}.`,
  endpointForWhich:
    '--base-url과 --api-key-env는 API 백엔드 하나에만 적용됩니다. -b나 --eval-backend로 지정하세요 (OpenAI 호환 서버는 "api"). 여러 개는 설정 파일의 "backends"에 정의하세요.',
  badDefinition: (name) =>
    `"${name}" 백엔드에는 base-url (protocol: openai, anthropic, google) 또는 command (protocol: acp, command)가 필요합니다.`,
  terminalNeedsFile: (name) =>
    `"${name}" 백엔드는 터미널에서 실행되므로 프롬프트를 파일로 받아야 합니다. args에 "{prompt}"를 넣으세요.`,
  noTerminalLibrary: (detail) =>
    `선택 패키지 node-pty를 불러오지 못했습니다 (${detail}). 선택 의존성을 포함해 AgentForge를 다시 설치하세요.`,
};

export const write: Catalogue['write'] = {
  emptyDraft: '초안이 비어 있습니다. 처음부터 쓰려면 -i를 빼세요.',
  editsFailed: (count) => `수정 ${count}건이 초안과 정확히 한 곳에서 일치하지 않아 작성자에게 돌려보냈습니다.`,
  ollamaIsRunning: 'Ollama가 실행 중입니다. 쓰려면 -b ollama를 붙이세요.',
  orAnApi: '글은 API 모델로도 쓸 수 있습니다. "agentforge providers"로 목록을 보세요.',
  useOllama: '준비된 코딩 CLI는 없지만 Ollama가 실행 중입니다. 사용할까요?',
  bestDraft: (iteration) => `가장 좋은 초안은 반복 ${iteration}의 것입니다.`,
  noDraft: '아직 초안이 없습니다.',
};
