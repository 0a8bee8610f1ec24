import { words } from "../../text/app";
import { type Api, call, Refusal, signInChanged } from "../api";
import { localNow_s, SharedClock, sleep } from "./clock";

const FIRST_ROUND_TRIPS = 30;
// On a slow link, thirty would keep the dancer waiting.
const READY_ROUND_TRIPS = 10;
const PING_EVERY_S = 2;
const SILENCE_S = 10;
const RETRY_S = 1;
export const POSE_HEADER_BYTES = 16;

type WithoutId<Message> = Message extends { id: number } ? Omit<Message, "id"> : never;
type Request = WithoutId<Api["ScreenMessage"]>;
type Answer = Api["DoneMessage"] | Api["ErrorMessage"];

export interface Listener {
  /** Each new connection knows nothing of the last. */
  onConnection(isUp: boolean): void;
  onMessage(message: Api["ServerMessage"]): void;
  /** The whole message: a header, then 33 joints of x, y, z and confidence. */
  onPose(pose: ArrayBuffer): void;
}

/** The live socket. It keeps the shared clock, and reconnects until it is closed. */
export class LiveSocket {
  readonly clock = new SharedClock();

  private socket?: WebSocket;
  private isUp = false;
  private isClosed = false;
  private timer = 0;
  private lastId = 0;
  private readonly answers = new Map<number, (answer?: Answer) => void>();

  constructor(private readonly listener: Listener) {
    this.connect();
  }

  /** Waits out an outage, so a request may arrive twice. */
  async ask(request: Request): Promise<Api["Take"] | null> {
    while (!this.isClosed) {
      const id = ++this.lastId;
      const isSent = this.isUp && this.send({ ...request, id });
      const answer = isSent ? await new Promise<Answer | undefined>((hear) => this.answers.set(id, hear)) : undefined;
      this.answers.delete(id);
      if (answer && "take" in answer) return answer.take;
      const refusal = answer && new Refusal(answer.status, answer.detail);
      // A dancer who is waiting to start is better told than kept waiting.
      if (refusal && (![429, 503].includes(refusal.status) || request.type === "start")) throw refusal;
      await sleep(answer?.retry_after_s ?? RETRY_S / 4);
    }
    throw new Refusal(0, words.failures.offline);
  }

  /** On the shared clock. They are dropped while there is no connection. */
  sendHead(samples: Api["HeadMessage"]["samples"]): void {
    if (this.isUp) this.send({ type: "head", samples });
  }

  close(): void {
    this.isClosed = true;
    this.hangUp();
  }

  private connect(): void {
    this.socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/live?figures=1`);
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => this.ping();
    this.socket.onmessage = ({ data }) => (typeof data === "string" ? this.hear(JSON.parse(data)) : this.see(data));
    this.socket.onclose = ({ code }) => this.lose(code);
    this.after(SILENCE_S, () => this.lose());
  }

  private ping(): void {
    this.send({ type: "ping", sent_s: localNow_s() });
    // A browser may take minutes to notice that the network has gone.
    this.after(SILENCE_S, () => this.lose());
  }

  private hear(message: Api["ServerMessage"]): void {
    if (message.type === "pong") this.keepTime(message);
    else if ("id" in message && message.id !== null) this.answers.get(message.id)?.(message);
    else this.listener.onMessage(message);
  }

  private keepTime({ sent_s, shared_s }: Api["PongMessage"]): void {
    this.clock.add(sent_s, shared_s, localNow_s());
    if (this.clock.roundTrips < FIRST_ROUND_TRIPS) this.ping();
    else this.after(PING_EVERY_S, () => this.ping());
    if (this.isUp || this.clock.roundTrips < READY_ROUND_TRIPS) return;
    this.isUp = true;
    this.listener.onConnection(true);
  }

  private see(pose: ArrayBuffer): void {
    this.listener.onPose(pose);
    if (new DataView(pose).getUint8(1)) this.send({ type: "ack" });
  }

  private lose(code?: number): void {
    const wasUp = this.isUp;
    this.hangUp();
    this.listener.onConnection(false);
    this.after(code === 4429 ? 5 * RETRY_S : RETRY_S, () => this.connect());
    if (code === 4401 || code === 4409) this.signOff();
    else if (!wasUp) {
      // A browser hides why a handshake was refused.
      call("GET /api/me").catch((refusal: Refusal) => refusal.status === 401 && this.signOff());
    }
  }

  private signOff(): void {
    this.close();
    signInChanged();
  }

  private hangUp(): void {
    clearTimeout(this.timer);
    if (this.socket) this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket?.close();
    this.isUp = false;
    for (const hear of this.answers.values()) hear();
  }

  private send(message: Api["ScreenMessage"]): boolean {
    const isOpen = this.socket?.readyState === WebSocket.OPEN;
    if (isOpen) this.socket?.send(JSON.stringify(message));
    return isOpen;
  }

  private after(seconds: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, 1000 * seconds);
  }
}
