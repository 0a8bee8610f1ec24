import { useEffect } from "preact/hooks";

/** Nobody touches the screen while dancing. */
export function useWakeLock(isWanted: boolean): void {
  useEffect(() => {
    const lock = isWanted ? navigator.wakeLock?.request().catch(() => null) : null;
    return () => void lock?.then((held) => held?.release());
  }, [isWanted]);
}
