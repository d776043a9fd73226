import { createHash } from 'node:crypto';
import {
  type Backend,
  type Connection,
  type Conversation,
  type Image,
  type RoleSetup,
  TurnFailure,
} from '../backends/backend.ts';
import type { Payer } from '../values.ts';
import type { TurnWatch } from './turn-watch.ts';

/** Lets the other role's request go out first, since starting a process competes with it for the CPU. */
const WARM_UP_DELAY_MS = 120;

/** One role on one backend, kept warm: the Worker's conversation stays open, and a reader's next one is opened ahead. */
export class BackendSession {
  /** Until when a usage limit keeps this session from working. */
  limitedUntil = 0;
  readonly #connection: Connection;
  readonly #prefix: string;
  #unused: Promise<Conversation> | undefined;
  #used: Conversation | undefined;
  #warmUp: NodeJS.Timeout | undefined;

  constructor(
    readonly backend: Backend,
    readonly setup: RoleSetup,
  ) {
    this.#connection = backend.connect(setup);
    // A conversation is of no use to another backend, or in another folder.
    this.#prefix = `${backend.name}-${createHash('sha1').update(setup.dir).digest('hex').slice(0, 8)}:`;
  }

  /** The handle by which the conversation in use can be continued. */
  get conversation(): string | undefined {
    return this.#used?.id ? this.#prefix + this.#used.id : undefined;
  }

  /** Opens a new conversation ahead of its turn, which also proves the program, its flags and its login. */
  async prepare(): Promise<Payer> {
    return (await this.#openUnused()).payer;
  }

  /** `prompt` learns whether the conversation is new, and so knows nothing of earlier turns. */
  async send(
    prompt: (isNew: boolean) => string,
    { conversation: handle, images }: { conversation?: string; images?: Image[] },
    watch: TurnWatch,
  ): Promise<string> {
    clearTimeout(this.#warmUp);
    // It is over long before the model asks for a command.
    if (this.setup.access === 'write') this.setup.confinement.refresh().catch(() => {});
    const continued = handle === undefined ? undefined : await watch.over(this.#reopen(handle));
    const conversation = continued ?? (await watch.over(this.#takeUnused()));
    const reply = await watch.over(conversation.turn(prompt(!continued), watch.report, images));
    if (!this.setup.keepsConversation) {
      this.#warmUp = setTimeout(() => void (this.setup.frequent ? this.#openUnused() : this.close()), WARM_UP_DELAY_MS);
    }
    return reply;
  }

  async models(): Promise<string[]> {
    return (await this.#connection.models?.()) ?? [];
  }

  /** Stops whatever is running. The session can be used again. */
  async close(): Promise<void> {
    clearTimeout(this.#warmUp);
    // One that is still opening may never finish, so it is not waited for.
    this.#unused?.then((conversation) => conversation.close()).catch(() => {});
    this.#unused = undefined;
    await Promise.all([this.#closeUsed(), this.#connection.close?.()]);
  }

  #openUnused(): Promise<Conversation> {
    this.#unused ??= this.#closeUsed().then(() => this.#connection.open());
    // A failure is met by whoever takes the conversation.
    this.#unused.catch(() => {});
    return this.#unused;
  }

  async #takeUnused(): Promise<Conversation> {
    const opening = this.#openUnused();
    const conversation = await opening;
    if (this.#unused === opening) [this.#used, this.#unused] = [conversation, undefined];
    return conversation;
  }

  async #reopen(handle: string): Promise<Conversation | undefined> {
    if (handle === this.conversation) return this.#used;
    if (!handle.startsWith(this.#prefix)) return undefined;
    await this.close();
    try {
      this.#used = await this.#connection.open(handle.slice(this.#prefix.length));
      return this.#used;
    } catch (error) {
      // The CLI no longer has it. A new conversation either takes over or shows the real problem.
      if (error instanceof TurnFailure) return undefined;
      throw error;
    }
  }

  async #closeUsed(): Promise<void> {
    const used = this.#used;
    this.#used = undefined;
    await used?.close();
  }
}
