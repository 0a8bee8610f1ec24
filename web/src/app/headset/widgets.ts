/** Pieces that several screens' panels share. */

import type { Preference } from "../../preferences";
import { words } from "../../text/app";
import { headsetWords } from "../../text/headset";
import { explain, Refusal } from "../api";
import { type Blocks, type Button, say } from "./paint";

export function toggle(label: string, preference: Preference<boolean>): Button {
  return { ...choice(label, preference, !preference.value), isOn: preference.value };
}

export function choice<T>(label: string, preference: Preference<T>, value: T): Button {
  const press = () => {
    preference.value = value;
  };
  return { label, press, isOn: preference.value === value };
}

/** A long list, a few at a time. */
export class Pager {
  private page = 0;

  constructor(private readonly size: number) {}

  show<T>(items: T[], blocksOf: (shown: T[]) => Blocks): Blocks {
    const pages = Math.ceil(items.length / this.size);
    const page = Math.max(Math.min(this.page, pages - 1), 0);
    const turn = (by: number) => () => {
      this.page = (page + by + pages) % pages;
    };
    const turns = [
      { label: headsetWords.previous, press: turn(-1) },
      { label: headsetWords.pageOf(page + 1, pages) },
      { label: headsetWords.next, press: turn(1) },
    ];
    return [...blocksOf(items.slice(page * this.size, (page + 1) * this.size)), pages > 1 && turns];
  }
}

/** One request at a time, and what to show of it. */
export class Errand {
  isBusy = false;
  failure = "";

  private again?: () => void;

  get blocks(): Blocks {
    return [
      say("quiet", this.isBusy && words.loading),
      say("warning", this.failure),
      this.failure && this.again && [{ label: words.tryAgain, press: this.again }],
    ];
  }

  async run(work: () => Promise<unknown>): Promise<void> {
    if (this.isBusy) return;
    [this.isBusy, this.failure] = [true, ""];
    await work().catch((error) => {
      this.failure = explain(error);
      this.again = error instanceof Refusal && error.passes ? () => this.run(work) : undefined;
    });
    this.isBusy = false;
  }
}
