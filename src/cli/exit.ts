/** Ends the process when a command does, with one line for a failure. Output that is still on its way is let out first. */
export function exitWith(command: Promise<unknown>): void {
  const exit = (): void => void process.stdout.write('', () => process.stderr.write('', () => process.exit()));
  command.then(exit, (error: Error) => {
    process.stderr.write(`tidings: ${error.message}\n`);
    process.exitCode = 1;
    exit();
  });
}
