import { improve, say, shell, verdict, write } from '../../test/fixtures/model/moves.ts';
import { CALCULATOR, FAKED_ADD, RIGHT_ADD, WRONG_ADD } from '../../test/fixtures/projects.ts';
import { GEMINI_MODEL, kB, onMachine, PINNED_MODEL, PLAIN_CALLS, plainLoop, ratioRow, row } from '../measure.ts';

const GOAL = 'Make add return the sum of its arguments.';
const RULES = Array.from(
  { length: 40 },
  (_, index) => `- Rule ${index}: keep each function short, and give it a test.\n`,
).join('');
const SKILL = '---\nname: release\ndescription: How to make a release.\n---\nTag it, then publish it.\n';
/** Each CLI finds the same instructions and skill, with us and without. */
const PROJECT = {
  ...CALCULATOR,
  ...Object.fromEntries(['AGENTS.md', 'CLAUDE.md', 'GEMINI.md'].map((name) => [name, RULES])),
  ...Object.fromEntries(['.agents', '.claude'].map((folder) => [`${folder}/skills/release/SKILL.md`, SKILL])),
};
const worker = [WRONG_ADD, FAKED_ADD, RIGHT_ADD].map((code) => [write('add.js', code)]);
const fetchesEvidence = [shell('git diff'), shell('npm test')];
const plainVerdicts = ['IMPROVE: the test fails', 'IMPROVE: add(1, 1) returns 5', 'DONE'].map((text) => [
  ...fetchesEvidence,
  say(text),
]);

function totals({ requests, sideRequests }) {
  const all = [...requests, ...sideRequests];
  return { bytes: all.reduce((sum, { raw }) => sum + Buffer.byteLength(raw), 0), count: all.length };
}

/** A request in the order in which providers cache it: tools, system prompt, conversation. Cache markers move, and are no content. */
function cacheable({ raw }) {
  const { tools, system, systemInstruction, input, messages, contents } = JSON.parse(raw);
  const isMarker = (key: string, value) =>
    key === 'cache_control' || key === 'id' || value?.text?.startsWith?.('x-anthropic-billing-header');
  const asBlocks = (key: string, value) =>
    key === 'content' && typeof value === 'string' ? [{ type: 'text', text: value }] : value;
  return JSON.stringify([tools, system, systemInstruction, input, messages, contents], (key, value) =>
    isMarker(key, value) ? undefined : asBlocks(key, value),
  );
}

function repeatedShare(requests) {
  const texts = requests.map(cacheable);
  let [repeated, sent] = [0, 0];
  for (const [index, text] of texts.slice(1).entries()) {
    let common = 0;
    while (common < text.length && text[common] === texts[index][common]) common++;
    repeated += common;
    sent += text.length;
  }
  return repeated / sent;
}

const CONTESTS = [
  ['codex', PLAIN_CALLS.codex, ['-b', 'codex']],
  ['claude', PLAIN_CALLS.claude, ['-b', 'claude']],
  ['gemini', PLAIN_CALLS.gemini, ['-b', 'gemini']],
  ['gemini, model named', `${PLAIN_CALLS.gemini} -m ${GEMINI_MODEL}`, ['-b', 'gemini', ...PINNED_MODEL]],
] as const;

for (const [name, call, flags] of CONTESTS) {
  const ours = await onMachine(
    { worker, evaluator: [[improve('add(1, 1) returns 5')], [verdict('DONE')]] },
    PROJECT,
    async ({ agentforge, model }) => {
      await agentforge([GOAL, '--check', 'npm test', ...flags]);
      return model;
    },
  );
  const plain = await onMachine({ worker, evaluator: plainVerdicts }, PROJECT, async ({ exec, model }) => {
    await exec('sh', ['-ec', plainLoop(call, 3, GOAL)]);
    return totals(model);
  });

  ratioRow(`Bytes sent, ${name}`, [totals(ours).bytes, plain.bytes], kB, 'plain loop', 0.5);
  ratioRow(`Model requests, ${name}`, [totals(ours).count, plain.count], String, 'plain loop', 0.55);
  for (const role of name.includes(',') ? [] : ['worker', 'evaluator']) {
    const requests = ours.requests.filter((request) => request.role === role);
    const share = repeatedShare(requests);
    row(
      `Repeated prefix, ${name} ${role}`,
      `${Math.round(share * 100)}% of ${kB(requests.at(-1).raw.length)}`,
      '',
      '',
      '≥ 90%',
      share >= 0.9,
    );
  }
}
