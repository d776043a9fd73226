export const agentFiles = {};
