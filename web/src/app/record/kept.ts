/** A recording that has not been handed in, kept on the device so that a reload does not lose it. */

import type { Api } from "../api";

const STORE = "recordings";
const KEPT_MS = 24 * 3600 * 1000;

export interface Whose {
  lesson_id: string;
  dancer_id: string;
}

export interface Recording {
  file: File;
  /** On the video's clock. */
  timeline: Api["TimelineInput"];
}

/** False where the browser bars storage, or has no room. */
export function keep(whose: Whose, recording: Recording): Promise<boolean> {
  return change((store) => store.put(recording, keyOf(whose)));
}

export function forget(whose: Whose): Promise<boolean> {
  return change((store) => store.delete(keyOf(whose)));
}

/** For signing out. False if there are some, and `agrees` says to keep them. */
export async function forgetAll(agrees: () => boolean): Promise<boolean> {
  let counting: IDBRequest<number> | undefined;
  const isCounted = await change((store) => {
    counting = store.count();
  });
  if (!isCounted || !counting?.result) return true;
  if (!agrees()) return false;
  await change((store) => store.clear());
  return true;
}

/** It also deletes anyone's that is too old. */
export async function findKept(whose: Whose): Promise<Recording | null> {
  let found: Recording | null = null;
  await change((store) => {
    const request = store.openCursor();
    request.onsuccess = () => {
      const cursor = request.result;
      if (!cursor) return;
      const recording: Recording = cursor.value;
      if (Date.now() - recording.file.lastModified > KEPT_MS) cursor.delete();
      else if (cursor.key === keyOf(whose)) found = recording;
      cursor.continue();
    };
  });
  return found;
}

const keyOf = ({ dancer_id, lesson_id }: Whose) => `${dancer_id}/${lesson_id}`;

async function change(work: (store: IDBObjectStore) => void): Promise<boolean> {
  let database: IDBDatabase | undefined;
  try {
    database = await new Promise<IDBDatabase>((resolve, reject) => {
      const request = indexedDB.open("eightcount.recordings");
      request.onupgradeneeded = () => request.result.createObjectStore(STORE);
      request.onsuccess = () => resolve(request.result);
      request.onerror = reject;
    });
    const transaction = database.transaction(STORE, "readwrite");
    work(transaction.objectStore(STORE));
    return await new Promise((resolve) => {
      transaction.oncomplete = () => resolve(true);
      transaction.onabort = () => resolve(false);
    });
  } catch {
    return false;
  } finally {
    database?.close();
  }
}
