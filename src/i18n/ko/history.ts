import { formatBytes } from '../bytes.ts';
import type { Catalogue } from '../en/index.ts';
import { formatList } from '../format.ts';

export const history: Catalogue['history'] = {
  noRuns: (dir) => `${dir}에 실행 기록이 없습니다. 새로 실행하거나 -d로 다른 폴더를 지정하세요.`,
  noSuchRun: (run, known) => `"${run}" 실행이 없습니다. 있는 실행: ${formatList(known, 5) || '없음'}.`,
  noSuchCheckpoint: (name, run, known) =>
    `실행 ${run}에 "${name}" 체크포인트가 없습니다. 최근 체크포인트: ${known.slice(-12).join(', ') || '없음'}.`,
  alreadyDone: (run) => `이미 완료된 실행입니다: ${run}. 새 목표를 주거나 --run으로 다른 실행을 지정하세요.`,
  frozen: (flag) => `${flag} 설정은 실행과 함께 고정됩니다. 바꾸려면 새로 실행하세요.`,
  newerFormat: (path, format) => `${path}: 더 새로운 AgentForge의 형식(${format})입니다. 업데이트한 뒤 여세요.`,
  damaged: (path, line, detail) =>
    `${path} ${line}번째 줄이 손상되었습니다 (${detail}). 그 줄부터 끝까지 지우면 그 앞에서 이어 갈 수 있습니다.`,
  wouldDestroy: (paths) =>
    `아무것도 바꾸지 않았습니다. 덮어써야 하는데 너무 커서 보관할 수 없는 파일이 있습니다: ${formatList(paths)}. 옮긴 뒤 다시 시도하세요.`,
  notRestored: (dir, detail) =>
    `아무것도 바꾸지 않았습니다. ${dir}의 파일 중 교체할 수 없는 것이 있습니다 (${detail}). 디스크 공간을 확보하거나 폴더에 쓰기 권한을 준 뒤 다시 시도하세요.`,
  partlyRestored: (dir, detail, undo) =>
    `${dir}의 파일이 일부만 교체되었고 되돌리지도 못했습니다 (${detail}). 원인을 해결한 뒤, 원래 파일이 담긴 ${undo} 체크포인트로 rollback하세요.`,
  notRemoved: (folder, detail) =>
    `${folder} 폴더를 지우지 못했습니다 (${detail}). 직접 지운 뒤 clean을 다시 실행하세요.`,
  notFreed: (root, detail) =>
    `실행은 지웠지만 ${root}에서 체크포인트가 차지한 공간은 비우지 못했습니다 (${detail}). "git fsck"로 확인하세요. 이후의 clean이나 "git gc"가 그 공간을 비웁니다.`,
  gitBusy: (lock) =>
    `실행은 지웠지만 git이 작업 중이어서 체크포인트가 차지한 공간은 비우지 못했습니다 (${lock} 있음). 작업이 끝나기를 기다리세요. 이후의 clean이나 "git gc"가 그 공간을 비웁니다.`,
  rolledBack: (checkpoint, files, undo) =>
    `체크포인트 ${checkpoint} 상태로 되돌렸습니다 (파일 ${files}개). 취소하려면: ${undo}`,
  alreadyThere: (checkpoint) => `파일이 이미 체크포인트 ${checkpoint} 상태입니다.`,
  cleaned: (dropped, kept, freed) =>
    `실행 ${dropped}개를 지우고 ${kept}개를 남겼습니다. 확보한 공간: ${formatBytes(freed)}.${kept > 0 ? ' 더 지우려면 --older-than, --run, --all을 쓰세요.' : ''}`,
};
