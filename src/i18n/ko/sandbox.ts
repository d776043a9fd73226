import type { Catalogue } from '../en/index.ts';
import { flags } from '../format.ts';

export const sandbox: Catalogue['sandbox'] = {
  noNsenter: '샌드박스에 필요한 nsenter가 PATH에 없습니다. util-linux 패키지를 설치하세요.',
  noPathToRead: (path) => `--allow-read에 적은 경로가 없습니다: ${path}. 경로를 확인하세요.`,
  refusedHost: (host) => `샌드박스가 ${host} 접속을 막았습니다. 허용하려면: ${flags('--allow-host', [host])}`,
  refusedOffline: (host) => `샌드박스가 ${host} 접속을 막았습니다. 허용하려면 --offline 없이 실행하세요.`,
  offline: '명령에 네트워크가 필요한 것 같습니다. 그렇다면 --offline 없이 실행하세요.',
  refusedWrite: (path, folder) => `샌드박스가 ${path} 쓰기를 막았습니다. 허용하려면: ${flags('--allow', [folder])}`,
  noFlagOpens: (line) => `샌드박스가 쓰기를 막았습니다 (${line}). --no-sandbox로만 허용할 수 있습니다.`,
  hiddenPath: (path) => `샌드박스가 ${path} 경로를 숨깁니다. 보이게 하려면: ${flags('--allow-read', [path])}`,
  withheldLogin: (hosts, path) =>
    `샌드박스가 ${hosts.join(', ')} 로그인 정보를 숨깁니다. 명령과 Worker에 넘기려면: ${flags('--allow-read', [path])}`,
  withheldVariables: (names) =>
    `실패한 명령에 샌드박스가 숨기는 변수가 나옵니다: ${names.join(', ')}. 넘기려면: ${flags('--pass-env', names)}`,
  inCheck: (command, advice) => `"${command}" 검사가 실패했습니다. ${advice}`,
  policy: {
    writes: (paths) => `${paths.join(', ')} (추가: --allow PATH)`,
    reads: (paths) =>
      `홈 폴더의 점(.) 항목을 뺀 전부. 그중 보이는 것: ${paths.join(', ') || '없음'} (추가: --allow-read PATH)`,
    variables: (names) => `숨김: ${names.join(', ') || '없음'} (넘기려면: --pass-env NAME)`,
    hosts: (defaults, own) =>
      `${[`루프백, 레지스트리와 코드 호스트 ${defaults}곳`, ...own].join(', ')} (추가: --allow-host HOST)`,
    allHosts: '모든 호스트',
    noHosts: '없음 (--offline)',
  },
};
