import { randomUUID } from 'node:crypto';
import { mkdtemp, realpath } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { Settings } from '../config/settings.ts';
import { messageOf, UsageError } from '../errors.ts';
import { type Holder, type Overlay, startHolder } from './holder.ts';
import { refreshGitLinks, withLayers } from './layers.ts';
import { processesWith } from './left-running.ts';
import { DEFAULT_HOSTS } from './network/hosts.ts';
import { Network } from './network/network.ts';
import { PROXY_VARIABLES } from './network/outbound.ts';
import { type Access, pathPolicies, type Surroundings } from './path-rules.ts';
import { isFolder, type PathRule, type Policy, withExactRules } from './policy.ts';
import { type Processes, sendSignal } from './processes.ts';
import type { Sandbox } from './sandbox.ts';
import { toolFiles } from './tool-settings/files.ts';
import { readToolSettings, type ToolSettings } from './tool-settings.ts';
import { mirrorHosts, secretVariables } from './variables.ts';

export interface ConfinementPlan extends Pick<Surroundings, 'dir' | 'root' | 'readOnly' | 'promptFolder'> {
  settings: Settings;
  /** For a copy of the project: the root of the original. */
  originalRoot?: string;
  /** Rules that come last, and may show a folder of ours in place of a real one. */
  extraRules?: PathRule[];
  /** A folder of ours, which no command sees. */
  state: string;
  sandbox: Sandbox;
  processes: Processes;
}

/** What the Worker's commands and the checks in one folder share, until it is closed. */
export interface Confinement {
  policies: Record<Access, Policy>;
  /** `undefined` where nothing limits it. */
  network: Network | undefined;
  settingsFiles: ToolSettings[];
  /** Those of these variables that commands do not get. */
  withheldOf(env: NodeJS.ProcessEnv): string[];
  /** The variable that marks the Worker's commands, by which `endTurn` finds what they left running. */
  turnMark: Record<string, string>;
  endTurn(): void;
  /** Shows commands what has appeared outside since the last call. */
  refresh(): Promise<void>;
  /** Lays a folder over a path for its commands, until that path is removed. False where that cannot be done. */
  overlay(overlay: Overlay): Promise<boolean>;
  close(): Promise<void>;
}

export const withheld = (names: string[]): NodeJS.ProcessEnv =>
  Object.fromEntries(names.map((name) => [name, undefined]));

/** Shows a copy at the project's own path too, since editable installs and build folders hold that path. */
function atOriginalPath({ root, dir, originalRoot }: ConfinementPlan): PathRule[] {
  if (originalRoot === undefined) return [];
  const gitDir = join(originalRoot, '.git');
  return [
    { path: originalRoot, access: 'read', source: root },
    { path: join(originalRoot, relative(root, dir), '.'), access: 'private', source: dir },
    // The copy borrows its objects from there.
    { path: gitDir, access: 'read', source: isFolder(gitDir) ? gitDir : join(root, '.git') },
  ];
}

export async function openConfinement(plan: ConfinementPlan): Promise<Confinement> {
  const { dir, root, settings, state, sandbox, processes } = plan;
  const { allowHost, passEnv, offline, apiKeyEnv, backends } = settings;
  const { env } = processes;
  const isLimited = sandbox.enabled && !allowHost.includes('*');
  const keys = [apiKeyEnv, ...Object.values(backends).map((backend) => backend.apiKeyEnv)].flatMap(
    (name) => name ?? [],
  );
  const withheldOf = (variables: NodeJS.ProcessEnv): string[] =>
    [...new Set([...secretVariables(variables), ...keys.filter((name) => name in variables)])].filter(
      // The user's proxy is either replaced by ours, or the only way out.
      (name) => sandbox.enabled && !passEnv.includes(name) && !PROXY_VARIABLES.includes(name.toLowerCase()),
    );

  let holder: Holder | undefined;
  let network: Network | undefined;
  const close = async (): Promise<void> => {
    network?.close();
    await holder?.close();
  };
  processes.closeAtEnd(close);
  const [settingsFiles] = await Promise.all([
    readToolSettings(dir, env),
    sandbox.linux &&
      startHolder(sandbox.linux, processes, isLimited).then((started) => {
        holder = started;
      }),
  ]);
  const paths = pathPolicies(
    { ...plan, ...settings, env },
    [...settingsFiles, ...toolFiles(dir, env)].map(({ path }) => path),
  );
  const hosts = [
    ...new Set([...DEFAULT_HOSTS, ...mirrorHosts(env), ...settingsFiles.flatMap((file) => file.hosts), ...allowHost]),
  ];
  if (isLimited)
    network = await Network.open({ holder, hosts, offline, env }).catch((error: unknown) =>
      Promise.reject(new UsageError((t) => t.setup.sandboxBroken('bwrap', messageOf(error)))),
    );

  let write = paths.write;
  const gitDir = join(root, '.git');
  const folder = holder && (await realpath(await mkdtemp(join(state, 'layers-'))));
  if (holder && folder) {
    processes.discardAtEnd(folder);
    const layered = await withLayers(write, { folder, holder, settingsFiles, gitDir });
    write = withExactRules(layered, atOriginalPath(plan));
  }
  write = withExactRules(write, plan.extraRules ?? []);
  const secrets = withheld(withheldOf(env));
  // mise trusts a config file by its path, which a copy changes.
  const trust = plan.originalRoot && {
    MISE_TRUSTED_CONFIG_PATHS: [root, env.MISE_TRUSTED_CONFIG_PATHS ?? []].flat().join(':'),
  };
  // Seatbelt's loopback is IPv4's, which Java's dual sockets do not count as.
  const java = network &&
    !holder && { JAVA_TOOL_OPTIONS: `${env.JAVA_TOOL_OPTIONS ?? ''} -Djava.net.preferIPv4Stack=true` };
  const mark = randomUUID();
  return {
    policies: {
      read: { ...paths.read, variables: secrets },
      write: {
        ...write,
        proxyPort: network?.proxyPort,
        variables: { ...secrets, ...trust, ...java, ...network?.commandVariables },
      },
    },
    network,
    settingsFiles,
    withheldOf,
    turnMark: { AGENTFORGE_TURN: mark },
    endTurn() {
      if (sandbox.enabled) for (const pid of processesWith([`AGENTFORGE_TURN=${mark}`])) sendSignal(pid, 'SIGKILL');
    },
    async refresh() {
      if (folder) refreshGitLinks({ folder, gitDir });
      await network?.refresh();
    },
    overlay: async (overlay) => (await holder?.overlay(overlay)) ?? false,
    close,
  };
}
