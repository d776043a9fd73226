import type { Catalogue } from '../en/index.ts';

export const preview: Catalogue['preview'] = {
  noBrowser: (program) =>
    `${program ? `"${program}" 브라우저를 찾을 수 없습니다` : '--preview에는 Chrome이나 Chromium이 필요한데 찾지 못했습니다'}. 설치하거나 (sudo apt install chromium 또는 google.com/chrome) --browser PATH로 지정하세요.`,
  browserFailed: (path, detail) =>
    `${path}: 시작하지 못했습니다 (${detail}). --browser로 다른 브라우저를 지정하거나, 컨테이너라면 --no-sandbox를 쓰세요.`,
  needsUrl: (command) =>
    `--preview "${command}"은(는) HTML 파일이 아니어서 명령으로 봅니다. 주소도 지정하세요. 예: --preview-url http://localhost:5173`,
  notLocal: (url) =>
    `--preview-url ${url}: 이 컴퓨터의 주소가 아닙니다. http://localhost:5173처럼 미리보기 명령이 여는 주소를 쓰세요.`,
  outsideProject: (page, dir) => `--preview ${page}: ${dir} 밖에 있습니다. 프로젝트 안의 파일을 지정하세요.`,
  addressTaken: (url) =>
    `${url} 주소를 이미 다른 프로그램이 쓰고 있어 그것이 대신 평가됩니다. 그 프로그램을 멈추거나 다른 포트를 쓰세요.`,
  notSet: '지정한 페이지가 없습니다. /preview 파일.html 또는 /preview 명령 URL을 입력하세요.',
  tryIt: '브라우저에서 페이지를 써 보고, 끝나면 창을 닫으세요.',
  comment: '무엇을 바꿀까요?',
  whatIDid: '페이지에서 한 일:',
  seen: (ms, errors, violations) => `페이지 로드 ${ms} ms · 오류 ${errors}건 · 접근성 위반 ${violations}건`,
  screenshot: '스크린샷',
  sources: '출처',
  searched: (query, count) => `arXiv: "${query}", 논문 ${count}편`,
  searchFailed: (query, detail) => `arXiv에서 "${query}" 검색에 실패했습니다 (${detail}). 검색 없이 계속합니다.`,
};
