import * as z from 'zod';
import { resolveTyped } from '../../config/paths.ts';
import { accessTo } from '../../sandbox/policy.ts';
import type { RoleSetup } from '../backend.ts';
import type { ServerGate } from './servers.ts';

export const CONFINED_VARIABLE = 'AGENTFORGE_CONFINED';

export const toolUseSchema = z.object({
  hook_event_name: z.string(),
  cwd: z.string(),
  tool_name: z.string(),
  tool_input: z.looseObject({
    command: z.unknown().optional(),
    file_path: z.unknown().optional(),
    path: z.unknown().optional(),
  }),
});
export type ToolUse = z.infer<typeof toolUseSchema>;

const READING_TOOLS = ['Read', 'Glob', 'Grep'];
const WRITING_TOOLS = ['Write', 'Edit'];

function permits(
  { cwd, tool_name: tool, tool_input: input }: ToolUse,
  { tools, policy, sandbox, processes, research }: RoleSetup,
): boolean {
  if (tools === 'all' && !sandbox.enabled) return true;
  const pathAccess = () =>
    accessTo(policy, resolveTyped(String(input.file_path ?? input.path ?? '.').trim(), cwd, processes.env));
  if (READING_TOOLS.includes(tool)) return pathAccess() !== 'none';
  if (tools === 'reading') return tool === 'StructuredOutput' || (research && tool === 'WebSearch');
  return !WRITING_TOOLS.includes(tool) || pathAccess() === 'write';
}

/** Our answer to claude's PreToolUse hook. A denial here outranks every allow-rule in the user's settings. */
export function gate(use: ToolUse | undefined, setup: RoleSetup, servers: ServerGate): object {
  const answer = (decision: object) => ({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } });
  if (!use || !permits(use, setup))
    return answer({ permissionDecision: 'deny', permissionDecisionReason: 'The sandbox does not allow this.' });
  if (use.tool_name.startsWith('mcp__')) {
    const permissionDecision = servers(use.tool_name);
    // With no decision of ours, claude runs the tool only if one of the user's rules allows it.
    return permissionDecision ? answer({ permissionDecision }) : {};
  }
  if (use.tool_name !== 'Bash' || !setup.sandbox.enabled) return answer({ permissionDecision: 'allow' });

  // Should a later claude ignore the shell prefix, commands fail here and never run unconfined.
  const command = `: "\${${CONFINED_VARIABLE}:?}"; ${String(use.tool_input.command)}`;
  return answer({ permissionDecision: 'allow', updatedInput: { ...use.tool_input, command } });
}
