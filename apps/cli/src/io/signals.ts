const ENDING_SIGNALS = { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGTERM: 15 };

/** Catches the signals that would end us, until the returned function is called. */
export function onEndingSignal(listener: (exitCode: number) => void): () => void {
  const handlers = Object.entries(ENDING_SIGNALS).map(([name, number]) => {
    const handle = (): void => listener(128 + number);
    process.on(name, handle);
    return () => process.off(name, handle);
  });
  return () => {
    for (const remove of handlers) remove();
  };
}
