/** One line of a shell script as the shell sees it, so with its continuation lines and without its comment. */
export interface ShellLine {
  code: string;
  /** Its words and operators. */
  tokens: string[];
  /** The here-documents that follow it, each line after a line break. */
  documents: string;
  /** The compound commands that are open before it and after it, each named by its latest keyword. */
  depthBefore: number;
  depth: number;
  innermost: string | undefined;
  inFunction: boolean;
}

const QUOTED = /'[^']*'?|"(?:\\[\s\S]|\$\([^()\n]*\)|[^"\\])*"?|`[^`]*`?/.source;
const WORD = String.raw`(?:\\[\s\S]?|${QUOTED}|\$\{[^}\n]*\}?|\$\(\([^)\n]*\){0,2}|[^\s;&|()<>])+`;
const TOKEN = String.raw`\\\n|[^\S\n]+|\n|#.*|<<[<-]?|&&|\|\||;;|[<>]&?|[;&|()]|${WORD}`;
const BEFORE_COMMAND = /^(?:[;&|()!{]|&&|\|\||;;|if|elif|then|else|while|until|do)$/;
const CONTINUES = /^(?:&&|\|\|?)$/;

function follow(open: string[], keyword: string, previous: string | undefined): void {
  if (/^(?:if|while|until|for|case)$/.test(keyword)) open.push(keyword);
  else if (keyword === '{') open.push(previous === ')' ? 'function' : keyword);
  else if (/^(?:then|elif|do)$/.test(keyword)) open.splice(-1, 1, keyword);
  else if (/^(?:fi|done|esac|\})$/.test(keyword)) open.pop();
}

/** Splits a script into its lines. If it begins with a `$ ` prompt, lines without one are output, and are left out. */
export function shellLines(script: string): { lines: ShellLine[]; dropsText: boolean } {
  const isSession =
    script
      .split('\n')
      .find((line) => /^\s*[^\s#]/.test(line))
      ?.trimStart()
      .startsWith('$ ') ?? false;
  const text = `${isSession ? script.replace(/^> /gm, '') : script}\n`;
  const scanner = new RegExp(TOKEN, 'y');
  const prompt = /[ \t]*\$ +/y;
  const lines: ShellLine[] = [];
  const open: string[] = [];
  let [position, dropsText, functionDepth] = [0, false, Number.POSITIVE_INFINITY];
  const restOfLine = (): string => {
    const line = text.slice(position, text.indexOf('\n', position));
    position += line.length + 1;
    return line;
  };

  while (position < text.length) {
    prompt.lastIndex = position;
    if (prompt.test(text)) position = prompt.lastIndex;
    else if (isSession && open.length === 0) {
      dropsText = restOfLine().trim() !== '' || dropsText;
      continue;
    }
    const depthBefore = open.length;
    const tokens: string[] = [];
    const endings: string[] = [];
    let code = '';
    while (position < text.length) {
      scanner.lastIndex = position;
      const token = scanner.exec(text)?.[0] ?? '\n';
      const previous = tokens.at(-1);
      position += token.length;
      if (token === '\n' && (endings.length > 0 || !CONTINUES.test(previous ?? ''))) break;
      if (token.startsWith('#')) dropsText = true;
      else code += token;
      if (/^(?:\s|\\\n|#)/.test(token)) continue;
      if (previous === '<<' || previous === '<<-') endings.push(token.replace(/['"\\]/g, ''));
      if (previous === undefined || BEFORE_COMMAND.test(previous))
        follow(open, token, previous ?? lines.at(-1)?.tokens.at(-1));
      if (open.at(-1) === 'function') functionDepth = Math.min(functionDepth, open.length);
      if (open.length < functionDepth) functionDepth = Number.POSITIVE_INFINITY;
      tokens.push(token);
    }
    let documents = '';
    for (const ending of endings)
      for (let line: string | undefined; position < text.length && line?.replace(/^\t+/, '') !== ending; ) {
        line = restOfLine();
        documents += `\n${line}`;
      }
    const state = { depthBefore, depth: open.length, innermost: open.at(-1), inFunction: open.length >= functionDepth };
    if (tokens.length > 0) lines.push({ code: code.trimEnd(), tokens, documents, ...state });
  }
  return { lines, dropsText };
}
