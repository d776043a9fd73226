import { allowMcpFlags } from '../en/agent-files.ts';
import type { Catalogue } from '../en/index.ts';
import { formatList } from '../format.ts';

export const agentFiles: Catalogue['agentFiles'] = {
  badSettings: (path, reason) => `${path}의 설정을 읽을 수 없습니다: ${reason}\n파일을 고친 뒤 새로 실행하세요.`,
  damagedCopy: (path, reason) =>
    `이 실행이 보관한 프로젝트 규칙 사본(${path})을 읽을 수 없습니다: ${reason}\n새로 실행하세요.`,
  unapproved: (names) =>
    `사용자 설정에서 승인을 묻는 MCP 도구는 Worker에게 주지 않습니다. 서버를 열려면: ${allowMcpFlags(names)}`,
  connectors: (names) => `계정의 커넥터는 Worker에게 주지 않습니다. 열려면: ${allowMcpFlags(names)}`,
  projectServers: (names) =>
    `프로젝트의 MCP 서버는 제외했습니다: ${formatList(names)}. --trust-project로 실행하면 격리해서 시작합니다.`,
  projectHooks: (events) =>
    `프로젝트의 훅은 제외했습니다: ${formatList(events)}. --trust-project로 실행하면 격리해서 실행합니다.`,
  unconfinedServers: (names) =>
    `이 CLI는 원격 MCP 서버에 샌드박스 밖에서 접속하므로 프로젝트의 원격 서버는 제외했습니다. 그래도 열려면: ${allowMcpFlags(names)}`,
  silentHooks: (events) =>
    `이 CLI는 프로그램이 구동할 때 프로젝트의 다음 훅을 실행하지 않습니다: ${formatList(events)}. Worker가 수정한 뒤 꼭 실행할 것은 --check로 지정하세요.`,
  unconfinedHooks: (events) =>
    `이 CLI는 명령이 아닌 훅을 샌드박스 밖에서 실행하므로 제외했습니다: ${formatList(events)}. 실행하려면 명령 훅으로 바꾸세요.`,
};
