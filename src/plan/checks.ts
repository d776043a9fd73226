import { checkScript } from './check-script.ts';
import type { Found } from './criteria.ts';
import { entriesOf } from './entries.ts';
import { hasMarker, isEmpty, itemText } from './item-text.ts';
import { VERBATIM } from './plan-file.ts';
import type { Block, Span } from './sections.ts';

/** A command, or else text that is not run. One that says more than its command has no spans, and so stays in the notes. */
export type Reading = (Found & { runs: true }) | { runs: false; text: string; start: number };

const SHELL = /^(?:(?:ba|z|da)?sh|shell(?:-?session|script)?|console|terminal)\b/i;
const PROGRAM =
  /^(?:npm|npx|pnpm|yarn|bunx?|deno|node|tsc|tsx|eslint|biome|prettier|vitest|jest|playwright|python[\d.]*|pytest|uvx?|poetry|tox|nox|ruff|mypy|pyright|flake8|black|go|gofmt|golangci-lint|cargo|make|just|cmake|ctest|bazel|mvn|gradle|dotnet|swift|flutter|dart|mix|bundle|rake|rspec|ruby|php|phpunit|composer|docker|terraform|git|(?:ba|z)?sh|shellcheck|cd|test|grep|diff|cmp|curl|ls|cat|echo|exit|true|false)$/;
const SHELL_START = /^(?:[.~]{0,2}\/|(?:bin|scripts?|tools|vendor|node_modules)\/|[\w/-]+\.sh$|[A-Z_][A-Z\d_]*=|[[!]$)/;
const SHELL_SYNTAX = /\s(?:--?[a-z]|&&|\|)/i;
const PROSE =
  /\s(?:the|an|is|are|be|has|it|its|that|sure|should|must|and|or|with|without|to|of|on|in|for|if|no|not|pass|passes|passing|succeeds|works|fails|exists|manually|[가-힣]+)(?=[\s,]|$)|[\p{L})][.:?!]$|\p{L}, /u;
const SAYS_IT_PASSES = /\b(?:pass(?:es)?|succeeds?|green|clean|exits? (?:with )?0|no (?:errors|warnings))\b|통과|성공/i;
const FORBIDS = /\b(?:not|never|don't) (?:be )?(?:run|use)\b|실행하지/i;
const CODE_SPAN = /^(`+)(?!`)(.{1,8000}?)(?<!`)\1(?!`)/;
const CHECK_LABEL =
  /^\**(?:(?:unit|e2e|integration|run) )?(?:tests?|lint|types|type[ -]?check|build|format|run|backend|frontend|테스트|린트|빌드)\**:\** +(?=`.*`$)/i;

/** For text that nothing marks as code. A doubtful line counts as a sentence, since running one could do harm. */
function looksLikeCommand(text: string): boolean {
  const [first = ''] = text.split(/\s/, 1);
  const unquoted = text.replace(/'[^']*'|"[^"]*"/g, "''");
  if (PROSE.test(unquoted) || (first === 'test' && !/\s(?:-\w+|!?=)\s/.test(text))) return false;
  return (
    PROGRAM.test(first) || SHELL_START.test(first) || (/^\(?[a-z][\w./-]*$/.test(first) && SHELL_SYNTAX.test(text))
  );
}

function commandOf(line: string): { command: string; isAll: boolean } | undefined {
  const text = line.replace(CHECK_LABEL, '');
  const [span, , quoted] = CODE_SPAN.exec(text) ?? [];
  if (span === undefined || quoted === undefined) {
    const command = text.replace(/^\$ +/, '');
    return command !== text || looksLikeCommand(text) ? { command, isAll: true } : undefined;
  }
  const command = quoted.trim().replace(/^\$ +/, '');
  const remark = text.slice(span.length).trim();
  // In "`config.json` has a port" and "`npm start` shows a page", the code is only the subject of a sentence.
  const isCommand = /^(?:[-–—:(#]|\.?$)/.test(remark) || (SAYS_IT_PASSES.test(remark) && looksLikeCommand(command));
  return command && isCommand && !FORBIDS.test(remark) ? { command, isAll: span === line } : undefined;
}

function readLines({ start, end }: Span, lines: string[]): Reading[] {
  const readings: Reading[] = [];
  let inSentence = false;
  for (let index = start; index < end; index++) {
    const span = { start: index, end: index + 1 };
    while (index + 1 < end && lines[index]?.endsWith(' \\')) span.end = ++index + 1;
    const text = itemText(lines.slice(span.start, span.end));
    if (hasMarker(lines[span.start] ?? '')) inSentence = false;
    const found: ReturnType<typeof commandOf> = inSentence ? undefined : commandOf(text);
    if (found) readings.push({ runs: true, text: found.command, spans: found.isAll ? [span] : [] });
    else if (!inSentence && !isEmpty(text)) readings.push({ runs: false, text, start: span.start });
    // The rest of a wrapped sentence may well begin with "make" or "test".
    const nextIsCode = /^\s*(?:\$ |`[^`]+`\s*$)/.test(lines[index + 1] ?? '');
    inSentence = !found && text !== '' && (FORBIDS.test(text) || !(nextIsCode || /[.:!?다]\**$/.test(text)));
  }
  return readings;
}

function readCode(block: Block, lines: string[]): Reading[] {
  const { type, info, code, start } = block;
  if (info === VERBATIM) return [{ runs: true, text: code.trim(), spans: [block] }];
  const { command, dropsText } = checkScript(code);
  const firstLine = code.trim().split('\n', 1)[0] ?? '';
  const isOutput = /(?:output|expected|prints|출력|결과)[^:]{0,20}:\**$/i.test(
    lines[start - 1]?.trim() || lines[start - 2]?.trim() || '',
  );
  if (type === 'indented' && (hasMarker(firstLine) || !commandOf(firstLine) || firstLine.startsWith('`')))
    return readLines(block, lines);
  if (!command) return [];
  return SHELL.test(info) || (info === '' && !isOutput)
    ? [{ runs: true, text: command, spans: dropsText || /\s/.test(info) ? [] : [block] }]
    : [{ runs: false, text: firstLine, start }];
}

function readBlock(block: Block, lines: string[]): Reading[] {
  if (block.type === 'fence' || block.type === 'indented') return readCode(block, lines);
  if (block.type === 'paragraph') return readLines(block, lines);
  if (block.type === 'item') return checksIn(block.children, lines);
  if (block.type === 'quote') return [{ runs: false, text: lines[block.start] ?? '', start: block.start }];
  return entriesOf(block, lines).map(({ text, start }) => ({ runs: false, text, start }));
}

/** What the blocks under Checks ask to have run. "Do not run these:" holds until the next paragraph. */
export function checksIn(blocks: Block[], lines: string[]): Reading[] {
  let isForbidden = false;
  return blocks.flatMap((block) => {
    const last = lines[block.end - 1] ?? '';
    if (block.type !== 'paragraph' && isForbidden) return [];
    isForbidden = block.type === 'paragraph' && FORBIDS.test(last) && /:\**\s*$/.test(last);
    return readBlock(block, lines);
  });
}
