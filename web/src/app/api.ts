/** The gateway's REST routes, typed from its OpenAPI document. */

import type { components, paths } from "../../build/openapi";
import { words } from "../text/app";
import { type OnSent, sendInPieces } from "./pieces";

export type Api = components["schemas"];

type Operations = {
  [Path in keyof paths]: {
    [Method in Exclude<keyof paths[Path], "parameters"> & string]: paths[Path][Method] extends undefined
      ? never
      : { route: `${Uppercase<Method>} ${Path}` } & paths[Path][Method];
  }[Exclude<keyof paths[Path], "parameters"> & string];
}[keyof paths];
type Route = NonNullable<Operations>["route"];
type Operation<R extends Route> = Extract<Operations, { route: R }>;
type Given<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;
type Json<T> = T extends { content: { "application/json": infer Body } } ? Body : undefined;
type Fields<R extends Route> = Given<Operation<R>["parameters"]["path"]> &
  Given<Operation<R>["parameters"]["query"]> &
  Given<Json<Operation<R>["requestBody"]>>;
type Reply<R extends Route> = Operation<R>["responses"] extends { 200: infer Done } ? Json<Done> : undefined;

/** Its message gives the cause and the next step. Status 0 is no answer at all. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(detail);
  }

  /** Whether the same request may work later. */
  get passes(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export function explain(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  console.error(error);
  return words.failures.unexpected;
}

/** Fires "change" whenever this browser may have become someone else. */
export const signIn = new EventTarget();

export function signInChanged(): void {
  signIn.dispatchEvent(new Event("change"));
}

/** Each field goes where the gateway expects it: in the path, else in the query or the body. */
export async function call<R extends Route>(route: R, fields?: Fields<R>): Promise<Reply<R>> {
  const reply = await send(route, fields ?? {});
  return reply.status === 204 ? (undefined as Reply<R>) : reply.json().catch(offline);
}

export async function download<R extends Route>(route: R, fields: Fields<R>): Promise<Blob> {
  return (await send(route, fields ?? {})).blob().catch(offline);
}

/** A small file, for a field of bytes. */
export function base64Of(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`.split(",").at(-1) ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Every page of a list. */
export async function pages<R extends Route>(route: R, fields?: Fields<R>): Promise<Reply<R>[]> {
  const found: Reply<R>[] = [];
  let page_token: string | undefined;
  do {
    const page = await call(route, { ...(fields as object), page_size: 200, page_token } as Fields<R>);
    found.push(page);
    page_token = (page as unknown as { next_page_token: string }).next_page_token;
  } while (page_token);
  return found;
}

/** Sends the file in pieces, and waits out a lost connection. Called again for the same file, it carries on. */
export async function upload<R extends Route>(
  route: R,
  fields: Fields<R>,
  file: File,
  onSent: OnSent,
  signal?: AbortSignal,
): Promise<void> {
  const { method, path, rest } = parts(route, fields ?? {});
  const refused = await sendInPieces({ method, url: path + query(rest), file, onSent, signal });
  if (refused) throw refusal(route, refused.status, refused.body);
}

async function send(route: Route, fields: object): Promise<Response> {
  const { method, path, rest } = parts(route, fields);
  const headers = { "content-type": "application/json" };
  const request = ["GET", "DELETE"].includes(method)
    ? fetch(path + query(rest), { method })
    : fetch(path, { method, headers, body: JSON.stringify(rest) });
  const reply = await request.catch(offline);
  if (!reply.ok) throw refusal(route, reply.status, await reply.json().catch(() => null));
  return reply;
}

function parts(route: Route, fields: object) {
  const [method = "", template = ""] = route.split(" ");
  const rest: Record<string, string> = Object.fromEntries(Object.entries(fields).filter(([, it]) => it !== undefined));
  const path = template.replace(/{(\w+)}/g, (_, name: string) => {
    const value = encodeURIComponent(rest[name] ?? "");
    delete rest[name];
    return value;
  });
  return { method, path, rest };
}

function query(fields: Record<string, string>): string {
  return `?${new URLSearchParams(fields)}`.replace(/\?$/, "");
}

function refusal(route: Route, status: number, body: { detail: string } | null): Refusal {
  if (status === 401 && route.includes(" /api/") && route !== "GET /api/me") signInChanged();
  // A proxy's own refusal has no `detail`.
  return new Refusal(status, body?.detail ?? words.failures.offline);
}

function offline(): never {
  throw new Refusal(0, words.failures.offline);
}
