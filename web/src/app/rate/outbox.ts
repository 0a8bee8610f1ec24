/** Marks on their way to the studio. They wait on this device, through a lost connection or a closed tab. */

import { Preference } from "../../preferences";
import { type Api, call, explain, Refusal, signIn } from "../api";
import { useMe } from "../me";

export type Mark = Api["RatingMark"];
export type Subject = { take_id: string } | { video: string };
export type Sending = Subject & { mark: Mark };

const RETRY_MS = 3000;
/** The mark itself is at fault, or its take is gone. After any other refusal it may yet be accepted. */
const FINAL_STATUSES = [400, 404, 409, 422];

/** `unsent` is from before the studio was asked for `marks`, since they may or may not have reached it by then. */
export function withUnsent(marks: Mark[], name: string, unsent: Sending[]): Mark[] {
  const own = unsent.filter((each) => ("video" in each ? each.video : each.take_id) === name);
  return [...marks, ...own.map(({ mark }) => mark)];
}

class Outbox {
  private readonly waiting: Preference<Sending[]>;
  private readonly listeners = new Set<() => void>();
  private isSending = false;
  private isClosed = false;
  /** The last try did not get through. */
  isHeld = false;
  failure = "";

  constructor(member_id: string) {
    this.waiting = new Preference<Sending[]>(`unsent-marks.${member_id}`, []);
    this.send();
  }

  get unsent(): Sending[] {
    return this.waiting.value;
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  add(sending: Sending): void {
    this.failure = "";
    this.keep([...this.unsent, sending]);
    this.send();
  }

  close(): void {
    this.isClosed = true;
  }

  /** One at a time and in order, so that the last press wins. Sending one twice does no harm. */
  private async send(): Promise<void> {
    if (this.isSending) return;
    this.isSending = true;
    for (let next = this.unsent[0]; next && !this.isClosed; next = this.unsent[0]) {
      this.isHeld = !(await this.isSettled(next));
      if (this.isClosed) return;
      this.keep(this.unsent.slice(this.isHeld ? 0 : 1));
      if (this.isHeld) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.isSending = false;
  }

  private async isSettled(sending: Sending): Promise<boolean> {
    try {
      await call("PUT /api/rating/mark", sending);
    } catch (error) {
      if (error instanceof Refusal && !FINAL_STATUSES.includes(error.status)) return false;
      this.failure = explain(error);
    }
    return true;
  }

  private keep(unsent: Sending[]): void {
    this.waiting.value = unsent;
    for (const listener of this.listeners) listener();
  }
}

let current: Outbox | undefined;

// One teacher's marks must never be sent as the next one's.
signIn.addEventListener("change", () => {
  current?.close();
  current = undefined;
});

/** It goes on sending after the page is left. */
export function useOutbox(): Outbox {
  const { member_id } = useMe();
  current ??= new Outbox(member_id);
  return current;
}
