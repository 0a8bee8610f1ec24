import { danceWords } from "../../text/dance";
import { headsetWords as words } from "../../text/headset";
import type { Range } from "../dance/counts";
import type { LessonPlayer } from "../dance/player";
import { type Blocks, type Button, say } from "./paint";
import { Pager } from "./widgets";

const EIGHT = 8;

/** Choosing a loop, by its counts or by a section. The teacher stands at its start. */
export class LoopPage {
  private readonly sections = new Pager(3);

  constructor(
    private readonly player: LessonPlayer,
    private readonly close: () => void,
  ) {
    const first_count = player.counts.within(EIGHT * Math.floor((player.count - 1) / EIGHT) + 1);
    if (!player.loop) player.setLoop({ first_count, last_count: first_count + EIGHT - 1 });
  }

  blocks(): Blocks {
    const { player } = this;
    const choose = (range: Range | null) => {
      player.setLoop(range);
      if (range) player.play();
      this.close();
    };
    return [
      say("title", danceWords.chooseLoop),
      this.stepper(words.from, "first_count"),
      this.stepper(words.to, "last_count"),
      ...this.sections.show(player.lesson.markings?.sections ?? [], (shown) => [
        shown.length > 0 && shown.map(({ name, counts }) => ({ label: name, press: () => choose(counts) })),
      ]),
      [
        { label: danceWords.endLoop, press: () => choose(null) },
        { label: words.playLoop, isMain: true, press: () => choose(player.loop) },
      ],
    ];
  }

  /** One end pushes the other along. */
  private stepper(name: string, end: keyof Range): Button[] {
    const { player } = this;
    const loop = player.loop ?? { first_count: 1, last_count: 1 };
    const step = (by: number) => ({
      label: words.step(by),
      press: () => {
        const count = player.counts.within(loop[end] + by);
        const pushed = { first_count: Math.min(loop.first_count, count), last_count: Math.max(loop.last_count, count) };
        player.setLoop({ ...pushed, [end]: count });
      },
    });
    return [{ label: name, span: 1.8 }, step(-EIGHT), step(-1), { label: `${loop[end]}` }, step(1), step(EIGHT)];
  }
}
