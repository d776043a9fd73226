import packageJson from '../../package.json' with { type: 'json' };
import { preferredLanguage } from '../config/layers.ts';
import { explain, UsageError } from '../errors.ts';
import { type Catalogue, catalogues, LANGUAGES } from '../i18n/index.ts';
import { watchStdout } from '../ui/terminal/stdout.ts';
import { commandNamed } from './commands.ts';
import { EXIT_CODES } from './exit-codes.ts';
import { helpText } from './help.ts';
import { parseCommandLine, tokenize } from './parse.ts';

const LOADED_MS = 2000;

const { values, tokens } = tokenize(process.argv.slice(2));

async function dispatch(t: Catalogue): Promise<number> {
  const { name, invocation } = parseCommandLine(tokens);
  if (invocation.flags.help || invocation.flags.version) {
    process.stdout.write(`${invocation.flags.help ? helpText(name, t) : packageJson.version}\n`);
    return 0;
  }
  const { action } = await commandNamed(name).load();
  return action(invocation, t);
}

const asked = LANGUAGES.find((language) => language === String(values.lang).toLowerCase());
const t = catalogues[asked ?? (await preferredLanguage(String(values.dir ?? '.'), process.env))];

// V8 would let the heap grow to four times what is live. A changed flag slows the loading of modules, so this comes after.
setTimeout(async () => (await import('node:v8')).setFlagsFromString('--heap-growing-percent=30'), LOADED_MS).unref();

// Output that cannot be written must not end a run halfway through a step.
process.stderr.on('error', () => {});
watchStdout((error) => {
  process.stderr.write(`agentforge: ${t.usage.outputLost(error.message)}\n`);
  process.on('exit', () => {
    process.exitCode ||= EXIT_CODES.failed;
  });
});

try {
  process.exitCode = await dispatch(t);
} catch (error) {
  const [{ inert }, { secretsOf }] = await Promise.all([import('../ui/text.ts'), import('../journal/secrets.ts')]);
  const secrets = secretsOf(process.env, { apiKeyEnv: String(values['api-key-env']) });
  process.stderr.write(`agentforge: ${inert(secrets.conceal(explain(error, t)))}\n`);
  process.exitCode = error instanceof UsageError ? EXIT_CODES.usage : EXIT_CODES.failed;
}
