import type { Image } from '../backends/backend.ts';
import { type Research, researchFor } from '../research/research.ts';
import askAgain from '../roles/prompts/ask-again.txt?raw';
import { type Adviser, identityOf, type Role } from '../roles/role.ts';
import { Agent, type AgentContext } from './agent.ts';
import type { RoleAssignments } from './assignments.ts';

/** The agents of one lane. One is started when a role is first needed, and another whenever all who play it are busy. */
export class AgentPool {
  readonly #byRole = new Map<string, { assignment: string | undefined; agents: Agent[] }>();
  readonly #research: Research | undefined;

  constructor(
    private readonly assignments: RoleAssignments,
    private readonly context: AgentContext,
  ) {
    this.#research = researchFor(context.settings, context.emit, context.signal);
  }

  /** `assignment` is a `BACKEND[:MODEL]` that takes the role over from whoever had it. */
  agentFor(role: Role, assignment?: string): Agent {
    const known = this.#byRole.get(identityOf(role));
    const agents = known && known.assignment === assignment ? known.agents : [];
    if (known && known.agents !== agents) for (const replaced of known.agents) void replaced.close();
    const agent =
      agents.find(({ isBusy }) => !isBusy) ?? new Agent(this.assignments.take(role, assignment), this.context);
    this.#byRole.set(identityOf(role), { assignment, agents: [...new Set([...agents, agent])] });
    return agent;
  }

  /** Whether a role is played by a model that sees nothing but its prompt. */
  isPromptOnly(role: string): boolean {
    return this.assignments.backendOf({ name: role }).promptOnly === true;
  }

  /** Asks a role in a new conversation, and once more if it wants searches run. The caller records the answer. */
  async consult<Reply>(role: Adviser<Reply>, prompt: string, images: Image[] = []): Promise<Reply> {
    const answer = await this.#ask(role, prompt, images);
    const { searches = [] } = answer as { searches?: string[] };
    return this.#research && searches.length > 0
      ? this.#ask(role, `${prompt}\n\n${await this.#research(searches)}`, images)
      : answer;
  }

  async #ask<Reply>(role: Adviser<Reply>, prompt: string, images: Image[]): Promise<Reply> {
    let answer: Reply | undefined;
    const turn = await this.agentFor(role).takeTurn({
      images,
      prompt: ({ after }) => (after === 'unreadable' || after === 'cut-off' ? `${prompt}\n\n${askAgain}` : prompt),
      accept: (reply) => {
        answer = role.read(reply);
        return answer !== undefined;
      },
    });
    this.context.emit({ type: 'turn.ended', ...turn, reply: '' });
    return answer as Reply;
  }
}
