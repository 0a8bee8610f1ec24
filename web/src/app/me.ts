import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Api, call, Refusal } from "./api";

export type Me = NonNullable<Awaited<ReturnType<typeof loadMe>>>;

/** Null when nobody is signed in. */
export async function loadMe() {
  try {
    const me = await call("GET /api/me");
    const identity = me.identity as Api["Identity"];
    const teaches = identity.role === "owner" || identity.role === "teacher";
    return { ...me, ...identity, teaches, dances: teaches || identity.role === "student" };
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) return null;
    throw error;
  }
}

export const MeContext = createContext<Me | null>(null);

/** Only below a sign-in. */
export function useMe(): Me {
  return useContext(MeContext) as Me;
}
