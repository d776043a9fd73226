import { stripVTControlCharacters } from 'node:util';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const CONTROLS = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Text from a model, a tool or a repository, with nothing left that a terminal would act on. */
export const inert = (text: string): string => stripVTControlCharacters(text).replace(CONTROLS, '');

/** Spells control characters as `\u001b`, where dropping them would lose something. JSON keeps its value. */
export const escapeControls = (text: string): string =>
  text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
