import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { userStateFolder } from '../config/paths.ts';
import { messageOf, UsageError } from '../errors.ts';

const CIPHER = 'aes-256-gcm';
const [KEY_BYTES, IV_BYTES, TAG_BYTES] = [32, 12, 16];
const entriesSchema = z.array(z.tuple([z.string(), z.string()]));

/**
 * What was concealed in the user's own words, so that a resumed run has the goal and the commands that it began with.
 * It is kept encrypted beside the journal. The key is in the user's state folder, so a copy of the project exposes nothing.
 */
export class SealedInput {
  readonly #path: string;
  readonly #keyPath: string;

  constructor(runFolder: string, env: NodeJS.ProcessEnv) {
    this.#path = join(runFolder, 'sealed-input');
    this.#keyPath = join(userStateFolder(env), 'sealing-key');
  }

  /** Each placeholder, with the text that it stands for. */
  read(): Map<string, string> {
    if (!existsSync(this.#path)) return new Map();
    try {
      const bytes = readFileSync(this.#path);
      const decipher = createDecipheriv(CIPHER, readFileSync(this.#keyPath), bytes.subarray(0, IV_BYTES));
      decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
      const plain = Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]);
      return new Map(entriesSchema.parse(JSON.parse(plain.toString())));
    } catch (error) {
      throw new UsageError((t) => t.setup.cannotUnseal(this.#keyPath, messageOf(error)));
    }
  }

  add(concealed: Map<string, string>): void {
    if (concealed.size === 0) return;
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key(), iv);
    const body = [cipher.update(JSON.stringify([...concealed, ...this.read()])), cipher.final()];
    writeFileSync(`${this.#path}.new`, Buffer.concat([iv, ...body, cipher.getAuthTag()]), { mode: 0o600, flush: true });
    renameSync(`${this.#path}.new`, this.#path);
  }

  #key(): Buffer {
    if (!existsSync(this.#keyPath)) {
      mkdirSync(dirname(this.#keyPath), { recursive: true, mode: 0o700 });
      writeFileSync(this.#keyPath, randomBytes(KEY_BYTES), { mode: 0o600, flag: 'wx', flush: true });
    }
    return readFileSync(this.#keyPath);
  }
}
