export interface ToolSettings {
  /** Where the tool looks for it. */
  path: string;
  /** The file with its credentials taken out. */
  text: string;
  /** The mirrors and registries that it names, in lower case, as `host` or `host:port`. */
  hosts: string[];
  /** Those hosts whose login was taken out. */
  loginsFor: string[];
}

export const readToolSettings = async (_dir: string, _env: NodeJS.ProcessEnv): Promise<ToolSettings[]> => [];
