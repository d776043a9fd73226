import type { Catalogue } from '../en/index.ts';

export const settings: Catalogue['settings'] = {
  expected: {
    count: () => '0보다 큰 정수',
    amount: () => '0보다 큰 수 (예: 2.50)',
    duration: () => '단위가 있는 시간 (예: 90s, 30m, 1h30m, 최대 24d)',
    text: () => '비어 있지 않은 글',
    list: () => '글 또는 글의 목록',
    switch: () => 'true 또는 false',
    choice: (choices) => `${choices.join(', ')} 중 하나`,
    whole: () => '0 이상의 정수',
    number: () => '소수점을 쓴 수 (예: 0.9)',
  },
  badValue: (source, value, expected) => `${source} 값이 잘못되었습니다: ${value}. 필요한 값: ${expected}.`,
  outOfRange: (flag, value) =>
    `${flag} 값으로 쓸 수 없습니다${value && `: ${value}`}. 허용 범위는 docs/settings.md에 있습니다.`,
  unknownOption: (name) => `없는 설정입니다: ${name}. 전체 목록은 docs/settings.md에 있습니다.`,
  unknownKey: (place, key, nearest) => `${place}: 알 수 없는 키입니다: "${key}". "${nearest}" 키를 찾으셨나요?`,
  repeatedKey: (place, key) => `${place}: "${key}" 키가 두 번 있습니다. 하나만 남기세요.`,
  conflict: (first, second) => `함께 쓸 수 없습니다: ${first}, ${second}. 하나를 빼세요.`,
  twoFiles: (paths) => `설정 파일이 둘입니다: ${paths.join(', ')}. 하나만 남기세요.`,
  badYaml: (path, line, problem) => `${path} ${line}번째 줄: 올바른 YAML이 아닙니다 (${problem}). 그 줄을 고치세요.`,
  notMapping: (place) => `${place}: "max-iterations: 20"처럼 "키: 값" 형식이어야 합니다.`,
  notFromProject: (path, key) =>
    `${path}: 프로젝트 파일에서는 "${key}" 설정을 할 수 없습니다. 옵션이나 사용자 설정 파일로 옮기세요.`,
  relativeProject: (place, folder) => `${place}: 상대 경로입니다: "${folder}". ~/code/shop처럼 / 또는 ~/로 시작하세요.`,
  badHost: (source, value) =>
    `${source} 값으로 쓸 수 없습니다: ${value}. 이름, *.도메인, IP 주소, * 중 하나를 쓰고 필요하면 :포트를 붙이세요. 예: api.example.com:8443`,
  urlForHost: (source, host) => `${source}에는 URL이 아니라 호스트를 씁니다. 이렇게 지정하세요: ${host}`,
  valueForName: (source, name) =>
    `${source}에는 값 없이 변수 이름만 씁니다. 셸에서 ${name} 변수를 export하고 ${name}만 지정하세요.`,
  badVariableName: (source) =>
    `${source}에는 NPM_TOKEN처럼 $나 값 없이 변수 이름 하나를 쓰세요. 입력한 내용은 비밀일 수 있어 표시하지 않습니다.`,
  tooLarge: (name, kib) => `${name}: 한도인 ${kib} KiB를 넘습니다. 긴 자료는 프로젝트 안에 두고 경로로 가리키세요.`,
  notUtf8: (name) => `${name}: UTF-8 텍스트가 아닙니다. UTF-8로 저장하세요.`,
  unreadable: (path, detail) => `${path} 파일을 읽을 수 없습니다 (${detail}). 경로를 확인하세요.`,
  unwritable: (path, detail) => `${path} 파일에 쓸 수 없습니다 (${detail}). 있는 폴더 안의 파일을 지정하세요.`,
  unknownPersona: (name, known) =>
    `"${name}" 페르소나가 없습니다. .md 파일이나 다음 중 하나를 지정하세요: ${known.join(', ')}.`,
  badPersona: (path, most) => `${path}: 비어 있거나 ${most}자를 넘습니다. 페르소나는 몇 문단으로 쓰세요.`,
};

export const setup: Catalogue['setup'] = {
  noDirectory: (path) => `폴더가 아닙니다: ${path}. 폴더를 만들거나 -d로 다른 폴더를 지정하세요.`,
  noAllowedPath: (path) => `--allow에 지정한 경로가 없습니다: ${path}. 먼저 만드세요.`,
  tooWide: (dir) => `${dir}: 홈 폴더 전체를 에이전트에게 맡길 수 없습니다. -d로 프로젝트 하나를 지정하세요.`,
  tooManyFiles: (dir, files, gib) =>
    `${dir}: 체크포인트에 담을 파일이 ${files}개 또는 ${gib} GiB를 넘습니다. 데이터와 빌드 결과물을 .gitignore에 넣거나 -d로 더 작은 폴더를 지정하세요.`,
  gitMissing: 'git을 찾을 수 없습니다. 설치하세요 (sudo apt install git 또는 brew install git).',
  gitRefused: (dir, detail) => `${dir}에서 git을 쓸 수 없습니다. git이 알린 문제를 해결하세요: ${detail}`,
  alreadyRunning: (run, pid, dir) =>
    `${dir}에서 다른 실행이 진행 중입니다: ${run} (프로세스 ${pid}). 끝나기를 기다리거나 먼저 멈추세요.`,
  sandboxUnsupported: (platform) =>
    `${platform}용 샌드박스가 없습니다. Windows에서는 WSL2를 쓰고, 컨테이너나 CI에서는 --no-sandbox를 쓰세요.`,
  sandboxMissing: (tool) =>
    `샌드박스에 ${tool} 프로그램이 필요합니다. bubblewrap을 설치하세요 (sudo apt install bubblewrap 또는 sudo dnf install bubblewrap). 컨테이너나 CI에서는 --no-sandbox를 쓰세요.`,
  sandboxBroken: (tool, detail) =>
    `${tool}: 여기서는 명령을 격리할 수 없습니다 (${detail}). Ubuntu 24.04 이상에서는 AppArmor 프로필을 추가하고 (docs/guarantees.md), 컨테이너나 CI에서는 --no-sandbox를 쓰세요.`,
  unknownBackend: (name, known) => `"${name}" 백엔드는 없습니다. 다음 중에서 고르세요: ${known.join(', ')}.`,
  noUsableCli: (reasons) =>
    `쓸 수 있는 코딩 CLI가 없습니다. 다음 중 하나를 준비하세요:\n${reasons.map((reason) => `  - ${reason}`).join('\n')}`,
  didNotStart: (backend, detail) =>
    `${backend}: 시작하지 못했습니다 (${detail || '응답 없음'}). 직접 실행해 보거나 "agentforge doctor"를 실행하세요.`,
  cannotBeOffline: (backend) =>
    `${backend}에서는 --offline을 보장할 수 없습니다. 작업자로 codex, claude, gemini 중 하나를 쓰거나 --offline을 빼세요.`,
  reportsNoCost: (backend) =>
    `${backend} 백엔드는 비용을 알려 주지 않아 --max-cost를 지킬 수 없습니다. --max-tokens를 쓰세요.`,
  cannotUnseal: (keyPath, detail) =>
    `이 실행의 목표나 명령에 키가 들어 있어 ${keyPath} 파일이 있어야 복원할 수 있습니다 (${detail}). 실행을 시작한 사용자로 이어서 실행하거나 새로 시작하세요.`,
  stateFolderUnusable: (folder, detail) =>
    `상태 폴더 ${folder}에 쓸 수 없습니다 (${detail}). 공간을 확보하거나 권한을 고치거나, XDG_STATE_HOME으로 다른 폴더를 지정하세요.`,
};

export const doctor: Catalogue['doctor'] = {
  ok: '[정상]',
  problem: '[문제]',
  ready: '실행할 준비가 되었습니다.',
  notReady: '아직 실행할 수 없습니다. 위의 문제를 해결하세요. CLI는 하나만 준비되면 됩니다.',
  cliReady: (version, payer) => `${version} · 로그인됨 · ${payer} · 옵션 호환`,
  repository: (version, root) => `${version} · ${root}`,
  noRepository: (version) => `${version} · 아직 저장소가 없으며 실행할 때 만듭니다`,
  oldGit: (version, oldest) => `git ${version} 버전은 너무 오래되었습니다. ${oldest} 이상을 설치하세요.`,
  sandboxWorks: (tool) => `${tool}: 프로젝트 밖 쓰기를 막았습니다`,
  noConfig: '설정 파일이 없어 기본값을 씁니다',
  noChecks: '찾지 못했습니다. 결과를 테스트하려면 --check CMD를 지정하세요',
};
