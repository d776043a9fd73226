export const secretVariables = (env: NodeJS.ProcessEnv): string[] =>
  Object.keys(env).filter((name) => /KEY|TOKEN|SECRET|PASSWORD/.test(name));
export const mirrorHosts = (_env: NodeJS.ProcessEnv): string[] => [];
