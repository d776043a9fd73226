import Mustache from 'mustache';
import interactions from './prompts/interactions.txt?raw';
import research from './prompts/research.txt?raw';
import task from './prompts/task.txt?raw';

const has = (value: unknown, [name, ...rest]: string[]): boolean =>
  name === undefined ||
  (typeof value === 'object' && value !== null && name in value && has(Reflect.get(value, name), rest));

/** Mustache renders a name that it does not know as nothing, which would hide a mistake in a prompt. */
class StrictContext extends Mustache.Context {
  override push(view: unknown): StrictContext {
    return new StrictContext(view, this);
  }

  override lookup(name: string): unknown {
    for (let context: Mustache.Context | undefined = this; context; context = context.parent)
      if (name === '.' || has(context.view, name.split('.'))) return super.lookup(name);
    throw new Error(`A prompt's template names "${name}", which it was not given`);
  }
}

/** Values go in as they are, and are never read as templates themselves. One that is absent has to be given as `undefined`. */
export const render = (template: string, values: object): string =>
  Mustache.render(template, new StrictContext(values), { task, interactions, research }, { escape: String }).trim();
