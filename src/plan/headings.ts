import { catalogues } from '../i18n/index.ts';

/** What each kind of section is called, here and in other spec tools. The first match counts. */
const NAMES = {
  outOfScope:
    /out[ -]of[ -]scope( (items|(for|in) .*))?|not in scope|non[ -]?(goals?|scope|requirements)|exclusions|excluded|not included|won't (do|have)|what we('re| are) not doing|deferred|future( (work|scope|requirements|enhancements|considerations))?|범위(밖|외|제외)(항목|사항)?|비(범위|목표)|제외(범위|사항|항목|대상)?|하지않(을|는)(것|일)|향후(과제|계획)/,
  /** Reports, preconditions and withdrawn text. A box or a "Requirements" below one of these asks for nothing. */
  record:
    /(removed|renamed) requirements|dev notes|dev agent record|qa results|senior developer review|prerequisites|final summary|post-completion/,
  goal: /goal|objective/,
  criteria:
    /((acceptance|success|completion|exit|done) )?criteria|acceptance criteria (for|checklist).*|acceptance( (scenarios|tests|checklist))?|acs?|definition of done|dod|done when|((added|modified|functional|non[ -]?functional|product|user|business|core|key) )?requirements|(완료|인수|수용|수락|승인|성공|합격)(기준|조건)|기준|완료의?정의|(비?기능적?)?요구사항/,
  checks: /checks?|(check|validation|verification|test) commands?|검증|(검증|검사|테스트)명령어?/,
  interactions: /interactions/,
  verification:
    /((manual|automated|final) )?(verification( checklist)?|validation)( (plan|steps|criteria))?|test plan|how to (test|verify)|expected (behaviou?r|results?)|검증(기준|방법|계획|항목)|확인(방법|사항)|테스트계획|(기대|예상)(동작|결과)/,
  tasks: /tasks?|task list|to[ -]?dos?|checklist|implementation (steps|tasks)|할일(목록)?|작업(목록|항목)?|체크리스트/,
  summary: /overview|summary|description|introduction|purpose|why|(user )?story|개요|요약|설명|소개|목적/,
  background:
    /((technical|implementation|design) )?notes?|steps|risks|background|context|assumptions|key entities|glossary|references|rationale|open questions|메모|참고(사항|자료)?|비고|단계|배경|가정|위험(요소)?|용어(정의)?/,
};

export type Kind = keyof typeof NAMES;

/** "Future" or "Excluded" may just as well begin a requirement. */
export const PLAINLY_EXCLUDES = /scope|goal|범위|비목표/i;

const MAX_NAME_CHARS = 120;
const NUMBERING = /^(?:\d+(?:[.-]\d+)*[.)]?|[ivx]+[.)]|[a-z][.)]) ?/;
const BRACKETED = /[([]([^()[\]]*)[)\]]/g;

/** Korean is spaced in many ways, so its spaces do not count. */
const compact = (name: string): string => name.trim().replace(/(?<=[가-힣]) (?=[가-힣])/g, '');

const PATTERNS = Object.entries(NAMES).map(([kind, { source }]): [Kind, RegExp] => {
  const own = Object.values(catalogues).flatMap(({ plan }) => plan.headings[kind as 'goal']?.toLowerCase() ?? []);
  return [kind as Kind, new RegExp(`^(?:${[...own.map(compact), source].join('|')})$`)];
});

function kindNamed(name: string): Kind | undefined {
  const compacted = compact(name);
  return PATTERNS.find(([, pattern]) => pattern.test(compacted))?.[0];
}

/** What a heading introduces, whatever its case, emphasis, emoji, numbering or remark in brackets. */
export function kindOf(heading: string): Kind | undefined {
  if (heading.length > MAX_NAME_CHARS) return undefined;
  const plain = heading
    .replace(/\d\uFE0F?\u20E3|\p{So}|\p{Cf}|\uFE0F|\{#[\w-]+\}|:[a-z_]+:|[*_`#]/gu, '')
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[‐-—]/g, '-')
    .replaceAll('’', "'")
    .replace(/\s+/g, ' ')
    .trim()
    .replace(NUMBERING, '');
  const remarks = [...plain.matchAll(BRACKETED)].map(([, remark = '']) => remark);
  const name = plain.replace(BRACKETED, '').replace(/[ :.]+$/, '');
  const kind = kindNamed(name);
  if (kind && remarks.some((remark) => kindNamed(remark) === 'outOfScope')) return 'outOfScope';
  if (kind === 'checks' && /manual|by hand|not run|수동/.test(plain)) return 'verification';
  // What is run or played needs its exact name: "Check: the logs" is no list of commands.
  const first = kindNamed(name.split(/[:/&]| - | and | 및 /)[0] ?? '');
  if (!kind && first === 'outOfScope') return PLAINLY_EXCLUDES.test(name) ? first : undefined;
  return kind ?? (first === 'checks' || first === 'interactions' || first === 'goal' ? undefined : first);
}

/** As in "Task 2: Add the filter". */
export const namesTask = (heading: string): boolean => /^\**(?:task|작업) ?\d+(?:\.\d+)*[.:] /i.test(heading);

/** Whether a line such as `Out of scope:` opens a section. Inside a task, `Check:` and the like are ordinary words. */
export function isSectionName(line: string): boolean {
  const kind = kindOf(line);
  if (kind === undefined || line.startsWith('#')) return kind !== undefined;
  return !/:.*[\p{L}\p{N}]/u.test(line) && !/^[*_]*(?:check|검증)[*_:]*$/i.test(line);
}
