import { onTestFinished, vi } from 'vitest';
import { createMachine } from './machine.ts';

export type MachineOptions = Parameters<typeof createMachine>[0];

export function scratchMachine(options?: MachineOptions) {
  const machine = createMachine(options);
  onTestFinished(async () => {
    // No test may leave a process behind, however it ended.
    await vi.waitUntil(() => machine.survivors().length === 0, { timeout: 10_000 });
    machine.remove();
  });
  return machine;
}
