import type { RoleSetup } from '../backend.ts';
import type { CliLaunch } from '../cli-process.ts';
import { toJsonSchema } from '../json-schema.ts';
import { usesServers } from '../left-out.ts';
import { readDenials } from './confine.ts';
import { projectDenials, projectHooks } from './project.ts';
import { serverSettings } from './servers.ts';

export type LaunchFiles = Record<'system.md' | 'confine' | 'servers.json', string>;

const STREAMING = [
  '-p',
  '--input-format',
  'stream-json',
  '--output-format',
  'stream-json',
  '--verbose',
  '--include-partial-messages',
];

/** The user's settings keep their login and provider. The project's come from our copy, since the Worker can edit them. */
const UNATTENDED = ['--permission-prompts', 'none', '--permission-mode', 'dontAsk', '--setting-sources', 'user'];

export function claudeLaunch(
  setup: RoleSetup,
  files: LaunchFiles,
  session: { id: string; resumed: boolean },
): CliLaunch {
  const { tools, keepsConversation, model, effort, schema, sandbox } = setup;
  const hasAllTools = tools === 'all';
  const env = {
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    CLAUDE_CODE_MAX_RETRIES: '2',
    ...(hasAllTools && sandbox.enabled && { CLAUDE_CODE_SHELL_PREFIX: files.confine }),
    // A git status read at launch would be stale by the time that this process is asked to judge.
    ...(!hasAllTools && { CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1' }),
    // These would follow the prompt, where no cache reaches. The system prompt names the folder.
    ...(!hasAllTools && { CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO: '1', CLAUDE_CODE_DISABLE_CURRENT_DATE: '1' }),
  };
  // Repeated as settings, which outrank an `env` block in the user's own.
  const settings = {
    env,
    sandbox: { enabled: false },
    permissions: { deny: [...readDenials(setup), ...projectDenials(setup)] },
    ...(hasAllTools ? setup.opened.trustProject && { hooks: projectHooks(setup).confined } : { disableAllHooks: true }),
    ...(usesServers(setup) && serverSettings(setup)),
  };
  const toolArgs = hasAllTools
    ? ['--tools', 'Bash,Read,Edit,Write,Glob,Grep', '--append-system-prompt-file']
    : ['--tools', `Read,Glob,Grep${setup.research ? ',WebSearch' : ''}`, '--system-prompt-file'];

  return {
    file: 'claude',
    env,
    args: [
      ...STREAMING,
      ...UNATTENDED,
      ...toolArgs,
      files['system.md'],
      ...(keepsConversation
        ? [session.resumed ? '--resume' : '--session-id', session.id]
        : ['--no-session-persistence']),
      ...(usesServers(setup) ? ['--mcp-config', files['servers.json']] : ['--strict-mcp-config']),
      ...['--settings', JSON.stringify(settings)],
      ...(schema ? ['--json-schema', JSON.stringify(toJsonSchema(schema, 'lenient'))] : []),
      ...(model ? [`--model=${model}`] : []),
      ...(effort ? [`--effort=${effort}`] : []),
    ],
  };
}
