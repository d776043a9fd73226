import type { Backend } from '../backends/backend.ts';
import type { SettingsLayer } from '../config/settings.ts';
import type { EventOf, ForgeEvent } from '../events.ts';
import type { Ask, RunControl } from './control.ts';

export interface ProjectOptions {
  /** The project's folder. Default: the current directory. */
  dir?: string;
  /** Default: `process.env`. */
  env?: NodeJS.ProcessEnv;
}

export interface RunReference extends ProjectOptions {
  /** Default: the latest run in `dir`. */
  run?: string;
  /** Resume or roll back even though HEAD is no longer where the run left it. */
  acceptHead?: boolean;
}

/** How a caller follows and steers a run. */
export interface RunOptions extends ProjectOptions {
  /** These outrank `AGENTFORGE_*` variables and config files. */
  settings?: SettingsLayer;
  onEvent?: (event: ForgeEvent) => void;
  /** Aborting it checkpoints the work and ends the run as `interrupted`. */
  signal?: AbortSignal;
  /** Answers a BLOCKED question. Without it, the run ends as `blocked`. */
  ask?: Ask;
  inbox?: RunControl;
  /** Backends of the caller's own, which settings can name. */
  backends?: Backend[];
}

export type RunResult = EventOf<'run.ended'>;
