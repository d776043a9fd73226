import { type ShellLine, shellLines } from './shell-lines.ts';

const OPENS_MORE = /^(?:[&|({]|&&|\|\||;;)$/;
const CONDITION = /^(?:if|elif|while|until|for)$/;
/** As in `[ -d "$f" ] && continue`, where a test that fails is the ordinary case. */
const GUARD = /&& (?:continue|break|return(?: \d+)?|(?:\{ [^{}|]{0,200})?exit [1-9]\d*(?: ; \})?)$/;

/** Whether a command ends with the line. It does not after `then`, a pattern of `case` or a function's name. */
function endsCommand({ tokens, innermost }: ShellLine): boolean {
  const [before, last = ''] = [tokens.at(-2), tokens.at(-1)];
  if (OPENS_MORE.test(last) || CONDITION.test(innermost ?? '')) return false;
  if (/^(?:then|else|do)$/.test(last) && (before === undefined || before === ';')) return false;
  if (innermost === 'case' && tokens.includes('case')) return false;
  return last !== ')' || (before !== '(' && (innermost !== 'case' || tokens.includes('(')));
}

/**
 * `set -e` would pass over a failing `a && b` and `! a`, so each line stops the script itself.
 * The `;` lets the search for changed scripts see where the next command starts.
 */
function stopping(line: ShellLine): string {
  if (!endsCommand(line)) return line.code;
  const hasSemicolon = line.tokens.at(-1) === ';';
  const code = hasSemicolon ? line.code.slice(0, -1).trimEnd() : line.code;
  const words = line.tokens.slice(0, hasSemicolon ? -1 : undefined).join(' ');
  const stop = line.inFunction ? 'return' : 'exit';
  if (words.endsWith(`|| ${stop}`) || words.endsWith('|| true')) return `${code};`;
  if (GUARD.test(words)) return `${code} || true;`;
  // A line that ends well by `exit 0` must not hide those after it.
  const leaves = line.depthBefore === 0 && line.depth === 0 && /(?:^| )exit 0(?: |$)|^exec \w/.test(words);
  return `${leaves ? `( ${code} )` : code} || ${stop};`;
}

/** Whether `&&` before the line would govern all of it. */
const isPlain = ({ code, tokens, documents, depthBefore, depth }: ShellLine): boolean =>
  depthBefore + depth === 0 &&
  !documents &&
  !code.includes('\n') &&
  !tokens.some((token) => /^(?:[;&()]|\|\||exit|exec)$/.test(token));

/** A block of shell as one command that fails if any of its lines does. `dropsText` if it had comments or output. */
export function checkScript(block: string): { command: string; dropsText: boolean } {
  const { lines, dropsText } = shellLines(block);
  const command =
    lines.length === 1 || lines.every(isPlain)
      ? lines.map(({ code, documents }) => code.trim() + documents).join(' && ')
      : lines.map((line) => stopping(line) + line.documents).join('\n');
  return { command: command.trim(), dropsText };
}
