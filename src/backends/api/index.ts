import { UsageError } from '../../errors.ts';
import { type Backend, type Connection, type RoleSetup, TurnFailure } from '../backend.ts';
import type { Chat } from './chat.ts';
import { reach } from './models.ts';
import { type Endpoint, keyFor } from './presets.ts';

/** No model was named, and the server has several. A terminal can offer them. */
export class ModelNeededError extends UsageError {
  constructor(
    readonly backend: string,
    readonly models: string[],
  ) {
    super((t) => t.api.modelNeeded(backend, models));
  }
}

function connect(endpoint: Endpoint, setup: RoleSetup): Connection {
  const key = keyFor(endpoint, setup.processes.env);
  const isLocal = /^https?:\/\/(localhost|127\.|\[::1\])/.test(endpoint.baseUrl);
  let chat: Chat | undefined;

  const reachWithKey = async (): ReturnType<typeof reach> => {
    if (endpoint.needsKey && !key) throw new TurnFailure('auth', '');
    return reach(endpoint, key);
  };

  async function startChat(): Promise<Chat> {
    const { baseUrl, models } = await reachWithKey();
    const model = setup.model ?? (models.length === 1 ? models[0] : undefined);
    if (model === undefined) throw new ModelNeededError(endpoint.name, models);
    // The client libraries are large, and most runs never need them.
    const { Chat } = await import('./chat.ts');
    return new Chat({ protocol: endpoint.protocol, baseUrl, key: key ?? '', model }, setup);
  }

  return {
    models: async () => (await reachWithKey()).models,
    async open() {
      chat ??= await startChat();
      const ready = chat;
      const closer = new AbortController();
      return {
        id: '',
        payer: key ? 'key' : isLocal ? 'nobody' : 'provider',
        turn: (prompt, report, images = []) => ready.send(prompt, images, report, closer.signal),
        close: async () => closer.abort(),
      };
    },
  };
}

/** A model behind an HTTP API. It has no tools, so it plays only roles that read. */
export const apiBackend = (endpoint: Endpoint): Backend => ({
  name: endpoint.name,
  promptOnly: true,
  login: endpoint.keyVariables[0] ? `export ${endpoint.keyVariables[0]}=…` : '--api-key-env NAME',
  connect: (setup) => connect(endpoint, setup),
});
