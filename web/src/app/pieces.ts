/** The sending side of an upload in pieces, as docs/uploads.md describes it. */

import { words } from "../text/upload";

/** `waiting` is true while the connection is down. */
export type OnSent = (share: number, waiting: boolean) => void;

interface Upload {
  method: string;
  url: string;
  file: File;
  onSent: OnSent;
  signal: AbortSignal | undefined;
}

/** Status 0 is no answer at all. */
interface Answer {
  status: number;
  body: { detail: string } | null;
  offset: number;
  retryAfterS: number;
}

const MIN_PIECE_BYTES = 256 * 1024;
const MAX_PIECE_BYTES = 16 * 1024 * 1024;
/** Pieces grow and shrink to take about this long, which is all that a dropped connection loses. */
const PIECE_S = 3;
const STALL_S = 20;
/** The gateway joins the pieces before it answers the last. */
const JOINED_BYTES_PER_S = 10_000_000;
const LONGEST_PAUSE_S = 10;
const MOST_REFUSALS = 8;

/** Gives the answer that ended it, unless the file is stored. An abort throws the signal's reason. */
export async function sendInPieces(upload: Upload): Promise<Pick<Answer, "status" | "body"> | undefined> {
  const { file, onSent, signal } = upload;
  let [offset, pieceBytes, failures, refusals] = [0, 4 * MIN_PIECE_BYTES, 0, 0];
  // At first, and after a failure, an empty piece asks how much has arrived.
  let asking = true;
  for (;;) {
    const piece = file.slice(offset, asking ? offset : offset + pieceBytes);
    // Read here, since a request for a file that is gone would look like a lost connection.
    const bytes = await piece.arrayBuffer().catch(() => undefined);
    if (!bytes) return { status: 422, body: { detail: words.unreadable } };
    signal?.throwIfAborted();
    const beganMs = performance.now();
    const answer = await sendPiece(upload, offset, bytes);
    signal?.throwIfAborted();
    if (answer.status === 204) return void onSent(1, false);
    if (answer.status === 202) {
      if (!asking) {
        const bytesPerS = (1000 * piece.size) / (performance.now() - beganMs);
        pieceBytes = Math.round(Math.min(bytesPerS * PIECE_S, 2 * pieceBytes, MAX_PIECE_BYTES));
        [failures, refusals] = [0, 0];
      }
      [offset, asking] = [answer.offset, false];
    } else {
      const passes = [408, 429].includes(answer.status) || answer.status >= 500;
      if (answer.status && (!passes || ++refusals > MOST_REFUSALS)) return answer;
      [asking, pieceBytes] = [true, pieceBytes >> 1];
    }
    pieceBytes = Math.max(pieceBytes, MIN_PIECE_BYTES);
    onSent(offset / file.size, asking);
    if (asking) await pause(answer.retryAfterS || Math.min(2 ** failures++ / 2, LONGEST_PAUSE_S), signal);
  }
}

/** By XMLHttpRequest, since fetch tells nothing of an upload's progress. */
function sendPiece({ method, url, file, onSent, signal }: Upload, offset: number, bytes: ArrayBuffer): Promise<Answer> {
  const request = new XMLHttpRequest();
  const end = offset + bytes.byteLength;
  const abort = () => request.abort();
  let stall: number | undefined;
  // A dead connection often says nothing.
  const abortAfter = (seconds: number) => {
    clearTimeout(stall);
    stall = window.setTimeout(abort, 1000 * seconds);
  };
  request.open(method, url);
  request.responseType = "json";
  request.setRequestHeader("upload-id", `${file.lastModified}-${encodeURIComponent(file.name)}`);
  request.setRequestHeader("content-range", `bytes ${end > offset ? `${offset}-${end - 1}` : "*"}/${file.size}`);
  request.upload.onprogress = ({ loaded }) => {
    if (loaded) onSent((offset + loaded) / file.size, false);
    abortAfter(STALL_S + (offset + loaded === file.size ? file.size / JOINED_BYTES_PER_S : 0));
  };
  signal?.addEventListener("abort", abort);
  return new Promise((resolve) => {
    request.onloadend = () => {
      clearTimeout(stall);
      signal?.removeEventListener("abort", abort);
      const header = (name: string) => Number(request.getResponseHeader(name)) || 0;
      const { status, response: body } = request;
      resolve({ status, body, offset: header("upload-offset"), retryAfterS: header("retry-after") });
    };
    abortAfter(STALL_S);
    request.send(bytes);
  });
}

/** Ends early when the browser comes back online. */
export function pause(seconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const listening = new AbortController();
    const end = () => {
      listening.abort();
      resolve();
    };
    setTimeout(end, 1000 * seconds);
    addEventListener("online", end, { signal: listening.signal });
    signal?.addEventListener("abort", end, { signal: listening.signal });
  });
}
