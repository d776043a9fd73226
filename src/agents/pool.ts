import type { Image } from '../backends/backend.ts';
import type { Emit } from '../events.ts';
import type { Research } from '../research/research.ts';
import askAgain from '../roles/prompts/ask-again.txt?raw';
import { type Adviser, identityOf, type Role } from '../roles/role.ts';
import type { Agent, TurnRequest, TurnResult } from './agent.ts';

/** The agents of one lane. One is started when a role is first needed, and another whenever all who play it are busy. */
export class AgentPool {
  readonly #idle = new Map<string, Agent[]>();

  constructor(
    /** `assignment` is a `BACKEND[:MODEL]` to use in place of the role's own. */
    private readonly hire: (role: Role, assignment?: string) => Agent,
    private readonly emit: Emit,
    private readonly research?: Research,
  ) {}

  async turn(role: Role, request: TurnRequest): Promise<TurnResult> {
    const idle = this.#idleFor(role);
    const agent = idle.pop() ?? this.hire(role);
    try {
      return await agent.turn(request);
    } finally {
      idle.push(agent);
    }
  }

  /** Asks a role in a new conversation, and once more if it wants searches run. The caller's step journals the answer. */
  async consult<Reply>(role: Adviser<Reply>, prompt: string, images: Image[] = []): Promise<Reply> {
    const answer = await this.#ask(role, prompt, images);
    const { searches = [] } = answer as { searches?: string[] };
    return this.research && searches.length > 0
      ? this.#ask(role, `${prompt}\n\n${await this.research(searches)}`, images)
      : answer;
  }

  async #ask<Reply>(role: Adviser<Reply>, prompt: string, images: Image[]): Promise<Reply> {
    let answer: Reply | undefined;
    const turn = await this.turn(role, {
      images,
      prompt: ({ after }) => (after === 'unreadable' || after === 'cut-off' ? `${prompt}\n\n${askAgain}` : prompt),
      accept: (reply) => {
        answer = role.read(reply);
        return answer !== undefined;
      },
    });
    this.emit({ type: 'turn.ended', ...turn, reply: '' });
    return answer as Reply;
  }

  /** Gives a role to another backend or model from now on. */
  async recast(role: Role, assignment: string): Promise<void> {
    const replaced = this.#idleFor(role).splice(0, Number.POSITIVE_INFINITY, this.hire(role, assignment));
    await Promise.all(replaced.map((agent) => agent.close()));
  }

  #idleFor(role: Role): Agent[] {
    const idle = this.#idle.get(identityOf(role)) ?? [];
    this.#idle.set(identityOf(role), idle);
    return idle;
  }
}
