/** The type checkers and linters that a check may run, each with what can make it accept more. */

export interface Linter {
  command: RegExp;
  /** The names of its settings files. */
  files: RegExp;
  /** Its part of package.json, or of a TOML or INI file that it shares. */
  section?: string;
  /** A comment that switches it off. */
  suppression?: RegExp;
}

const LINTERS: Linter[] = [
  {
    command: /\b((vue-)?tsc|tsgo|tsd|svelte-check|next build)\b/,
    files: /^[jt]sconfig.*\.json$/,
    suppression: /@ts-(nocheck|ignore|expect-error)/,
  },
  {
    command: /\b(eslint|xo|next lint|oxlint)\b/,
    files: /^(\.eslint(rc.*|ignore)|(eslint|xo)\.config\..*|eslint-suppressions\.json|\.oxlintrc.*)$/,
    section: 'eslintConfig|eslintIgnore|xo',
    suppression: /(es|ox)lint-disable/,
  },
  { command: /\bbiome\b/, files: /^biome\.jsonc?$/, suppression: /biome-ignore/ },
  { command: /\bprettier\b/, files: /^(\.prettier(rc.*|ignore)|prettier\.config\..*)$/, section: 'prettier' },
  {
    command: /\bstylelint\b/,
    files: /^(\.stylelint(rc.*|ignore)|stylelint\.config\..*)$/,
    section: 'stylelint',
    suppression: /stylelint-disable/,
  },
  {
    command: /\b(mypy|(based)?pyright)\b/,
    files: /^(\.?mypy\.ini|pyrightconfig\.json)$/,
    section: 'mypy|(based)?pyright',
    suppression: /# *(type: *ignore|mypy:|pyright:)/,
  },
  {
    command: /\b(ruff|flake8)\b/,
    files: /^(\.?ruff\.toml|\.flake8)$/,
    section: 'ruff|flake8',
    suppression: /#.*\bnoqa\b/,
  },
  { command: /\bpylint\b/, files: /^\.?pylintrc$/, section: 'pylint', suppression: /# *pylint: *(disable|skip-file)/ },
  { command: /\bclippy\b/, files: /^\.?clippy\.toml$/, section: '(workspace\\.)?lints', suppression: /#!?\[allow\(/ },
  {
    command: /\b(golangci-lint|staticcheck)\b/,
    files: /^(\.golangci\..*|staticcheck\.conf)$/,
    suppression: /\/\/ *(nolint|lint:(file-)?ignore)/,
  },
  { command: /\brubocop\b/, files: /^\.rubocop.*\.yml$/, suppression: /rubocop:(disable|todo)/ },
  { command: /\bshellcheck\b/, files: /^\.?shellcheckrc$/, suppression: /shellcheck disable/ },
  {
    command: /\b(phpstan|psalm)\b/,
    files: /^(phpstan|psalm).*\.(neon|xml)(\.dist)?$/,
    suppression: /@(phpstan-ignore|psalm-suppress)/,
  },
];

export const lintersIn = (script: string): Linter[] => LINTERS.filter(({ command }) => command.test(script));
