import type * as z from 'zod';
import type { RoleProperties } from '../backends/backend.ts';
import type { Language } from '../i18n/index.ts';
import type { Criterion } from '../values.ts';

/** A role is data: what it is told, what it may touch, and the shape of its answer. */
export interface Role extends RoleProperties {
  name: string;
  /** A template for its system prompt. */
  system?: string;
  /** Values for that template, besides the language and whether there is a preview or research. */
  values?: object;
  schema?: z.ZodType;
}

export const READER: RoleProperties = {
  access: 'read',
  tools: 'reading',
  keepsConversation: false,
  keepsProgress: false,
};

/** A role that reads, and answers in a form that code can use. */
export interface Adviser<Reply> extends Role {
  /** `undefined` for a reply that is empty, cut off or ambiguous. */
  read(reply: string): Reply | undefined;
}

/** What the user asked for. It is resent word for word in every prompt. */
export interface Task {
  criteria: Criterion[];
  context: string | undefined;
  /** What the user has added since the run began. */
  notes: string[];
}

/** Prompts are in English. This names the language that roles answer in. */
export const LANGUAGE_NAMES: Record<Language, string> = { en: 'English', ko: 'Korean' };

/** One name can stand for several jobs, each with its own system prompt and so its own agent. */
export const identityOf = ({ name, system }: Role): string => `${name}\n${system}`;
