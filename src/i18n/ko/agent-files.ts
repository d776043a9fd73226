import type { Catalogue } from '../en/index.ts';

export const agentFiles: Catalogue['agentFiles'] = {};
