/** The address's fragment: a page, such as `#/lessons/ID`, or a link with a token, such as `#invite=TOKEN`. */

import { useLayoutEffect, useState } from "preact/hooks";
import { signInChanged } from "./api";

export interface Address {
  path: string[];
  link?: { kind: string; token: string };
}

export function useAddress(): Address {
  const [address, setAddress] = useState(read);
  // A later effect would miss a change made just after the page has loaded.
  useLayoutEffect(() => {
    const follow = () => setAddress(read());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return address;
}

/** In place of this page, so that Back does not return to a step that is done. */
export function moveOn(hash: string): void {
  history.replaceState(null, "", hash);
  dispatchEvent(new Event("hashchange"));
}

/** After signing in or out, or switching dancer. */
export function startAfresh(hash = "#/"): void {
  signInChanged();
  moveOn(hash);
}

function read(): Address {
  const [, kind, token] = location.hash.match(/^#(sign-in|invite|reset|consent|erasure)=([\w-]*)/) ?? [];
  if (!kind) return { path: location.hash.split("/").slice(1) };
  // A token must not be left to be bookmarked or shared.
  history.replaceState(null, "", location.pathname);
  return { path: [], link: { kind, token: token || "-" } };
}
