import type { Api } from "./api";
import { useLoad } from "./load";

/** An upload's place in the video workers' queue. 0 if it is not waiting, or that is not known. */
export function usePlace(ask: () => Promise<Api["QueuePlace"]>): number {
  // With no worker up there is nobody to ask, and one may come.
  const load = () => ask().catch(() => ({ place: 0 }));
  return useLoad(load, () => 2).value?.place ?? 0;
}
