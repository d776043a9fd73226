import type { Catalogue } from '../en/index.ts';

export const sandbox: Catalogue['sandbox'] = {};
