export {
  type Backend,
  type Connection,
  type Conversation,
  type RoleSetup,
  type TurnEvent,
  TurnFailure,
} from './backends/backend.ts';
export type { SettingsLayer as Settings } from './config/settings.ts';
export { UsageError } from './errors.ts';
export type { EventOf, ForgeEvent } from './events.ts';
export { type ForgeOptions, forge } from './operations/forge.ts';
export { type ResumeOptions, resume } from './operations/resume.ts';
export { type WriteOptions, write } from './operations/write.ts';
export type { Plan } from './plan/plan-file.ts';
export { RunControl as Inbox } from './run/control.ts';
export type { RunResult } from './run/options.ts';
export type { Outcome, Usage, Verdict } from './values.ts';
