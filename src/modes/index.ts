import type { Settings } from '../config/settings.ts';
import { next } from '../loop/next.ts';
import { adaptive } from './adaptive.ts';
import { deepthink } from './deepthink.ts';
import type { Mode } from './mode.ts';
import { refine } from './refine.ts';
import { team } from './team.ts';

const forge: Mode = { initial() {}, apply() {}, next: ({ main, settings }) => next(main, settings) };

export const MODES: Record<Settings['mode'], Mode> = { forge, refine, team, deepthink, adaptive };
