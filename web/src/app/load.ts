import { useEffect, useState } from "preact/hooks";
import { words } from "../text/app";
import { explain, Refusal } from "./api";

export interface Load<T> {
  value?: T;
  failure?: string;
  /** Trying again would get the same refusal. */
  isFinal?: boolean;
  /** The last value stays until the new one has come. */
  again: () => void;
}

/**
 * Loads once for the component's life, so give it a `key` that changes with what it loads.
 * `repeatAfter_s` says when to load again, if at all. A repeat outlasts a lost connection.
 */
export function useLoad<T>(load: () => Promise<T>, repeatAfter_s?: (value: T) => number | false): Load<T> {
  const [state, setState] = useState<Omit<Load<T>, "again">>({});
  const [round, setRound] = useState(0);
  const again = () => setRound((rounds) => rounds + 1);

  useEffect(() => {
    let isCurrent = true;
    let timer = 0;
    const settle = (next: typeof state, mayRepeat: boolean) => {
      if (!isCurrent) return;
      setState(next);
      const wait_s = mayRepeat && next.value !== undefined && repeatAfter_s?.(next.value);
      if (wait_s) timer = setTimeout(again, 1000 * wait_s);
    };
    load().then(
      (value) => settle({ value }, true),
      (error) => {
        const passes = error instanceof Refusal && error.passes;
        settle({ value: passes ? state.value : undefined, failure: explain(error), isFinal: !passes }, passes);
      },
    );
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [round]);

  return { ...state, again };
}

/** For a part that is fetched on demand. A browser never asks again for a module that failed to come. */
export function onDemand<T>(module: Promise<T>): Promise<T> {
  return module.catch(() => {
    throw new Refusal(404, words.failures.reload);
  });
}
