/** Where messages come from: a terminal or a pipe. */
export interface Input {
  interactive: boolean;
  /** Undefined at the end of the input. */
  next(): Promise<string | undefined>;
  confirm(question: string): Promise<boolean>;
  /** Called for a Ctrl-C while no message is awaited. */
  onInterrupt?: () => void;
  close(): void;
}

export const isYes = (answer = ""): boolean => /^y(es)?$/i.test(answer.trim());
