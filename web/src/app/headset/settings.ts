import { showsNumbers } from "../../preferences";
import { danceWords } from "../../text/dance";
import { headsetWords as words } from "../../text/headset";
import { showsLiveScores } from "../dance/choices";
import { extraDelay_s } from "../dance/speaker";
import { TapTest } from "../dance/taps";
import { type Blocks, say } from "./paint";
import type { Pointer } from "./pointers";
import { chosenRoom, ROOMS, showsMirror } from "./scenery";
import { choice, toggle } from "./widgets";
import type { World } from "./world";

const { delay } = danceWords;

export class Settings {
  private test?: TapTest;
  private failure = "";

  constructor(
    private readonly world: World,
    private readonly close: () => void,
  ) {}

  blocks(): Blocks {
    const { world, test } = this;
    if (test) return [say("title", delay.tap), say("body", words.tapHow), say("quiet", delay.taps(test.taps_s.length))];
    const rooms = ROOMS.filter((room) => room !== "passThrough" || world.scenery.canSeeThrough);
    return [
      say("eyebrow", words.room),
      rooms.map((room) => ({ ...choice(words.rooms[room], chosenRoom, room), isOn: room === world.scenery.room })),
      say("eyebrow", words.show),
      [
        toggle(words.mirror, showsMirror),
        toggle(danceWords.liveScores, showsLiveScores),
        toggle(words.numbers, showsNumbers),
      ],
      say("eyebrow", delay.title),
      this.failure ? say("warning", this.failure) : say("quiet", delay.setting(extraDelay_s.value)),
      [
        { label: delay.start, press: () => this.startTest() },
        ...(extraDelay_s.value ? [choice(delay.reset, extraDelay_s, 0)] : []),
      ],
      [
        { label: words.leave, press: () => world.session?.end() },
        { label: words.back, isMain: true, press: this.close },
      ],
    ];
  }

  /** False unless the tap test is running. */
  tap(pointer: Pointer): boolean {
    this.test?.tap(pointer.pressed_s);
    return Boolean(this.test);
  }

  dispose(): void {
    this.test?.cancel();
  }

  private startTest(): void {
    this.test = new TapTest((result) => {
      [this.test, this.failure] = [undefined, result.outcome === "measured" ? "" : delay.outcomes[result.outcome]];
    });
  }
}
