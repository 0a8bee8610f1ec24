import { Group } from "three";
import { band } from "../../payload";
import { showsNumbers } from "../../preferences";
import { text } from "../../text";
import { danceWords } from "../../text/dance";
import { headsetWords } from "../../text/headset";
import { showsLiveScores } from "../dance/choices";
import { ofEight } from "../dance/counts";
import type { Practice } from "../dance/practice";
import { COLOURS, type Drawing, fillRound, label, say } from "./paint";
import { Panel } from "./panel";
import { discard } from "./shapes";
import { placed } from "./world";

const SHOWN_SCORES = 3;

/** The count, cues and live scores, above the teacher's head. The count has a small panel, as it changes so often. */
export class Banner extends Group {
  private readonly counter = placed(new Panel(640, 1.7), [0, 2.62, -2.85], 0.15);
  private readonly notes = placed(new Panel(640, 1.7), [1.8, 2.62, -2.6], 0.15, -0.3);

  constructor() {
    super();
    this.add(this.counter, this.notes);
  }

  update({ player, scores }: Practice, music_s: number, warning: string): void {
    const count = Math.min(player.counts.at(music_s), player.counts.last);
    const { countIn } = player;
    const name = countIn ? text.replay.count(0) : count < 1 ? danceWords.intro : danceWords.count(count);
    this.counter.show([eight(countIn ?? (count < 1 ? 0 : ofEight(count)), [name, player.section?.name])]);
    const awaitsMusic = player.isPlaying && !player.heard().speed;
    this.notes.show([
      say("title", player.isPlaying && (player.isFreestyle ? danceWords.freestyle : player.cue), true),
      showsLiveScores.value && scores.length > 0 && chips(scores.slice(-SHOWN_SCORES)),
      say("warning", warning),
      say("quiet", awaitsMusic && headsetWords.callPanel),
    ]);
  }

  dispose(): void {
    discard(this);
  }
}

function eight(now: number, names: (string | undefined)[]): Drawing {
  return {
    height: 104,
    shows: [now, names],
    draw: (pen, width) => {
      for (let beat = 1; beat <= 8; beat++) {
        const x = ((beat - 0.5) * width) / 8;
        if (beat === now) fillRound(pen, { x: x - 34, y: -6, width: 68, height: 68 }, COLOURS.orange, 34);
        label(pen, `${beat}`, [x, 28], 46, beat === now ? COLOURS.night : COLOURS.quiet);
      }
      label(pen, names.filter(Boolean).join(" · "), [width / 2, 94], 34, COLOURS.paper, width);
    },
  };
}

function chips(scores: Practice["scores"]): Drawing {
  const shown = scores.map(({ overall, segment }) => {
    const level = overall === null ? "none" : band(overall);
    const grade = text.grade(overall, showsNumbers.value);
    return { counts: text.countRange(segment.counts), grade, colour: COLOURS[level] };
  });
  return {
    height: 104,
    shows: shown,
    draw: (pen, width) => {
      const step = width / SHOWN_SCORES;
      for (const [index, { counts, grade, colour }] of shown.entries()) {
        const middle = width / 2 + (index - (shown.length - 1) / 2) * step;
        fillRound(pen, { x: middle - step / 2 + 5, y: 0, width: step - 10, height: 104 }, colour, 20);
        label(pen, counts, [middle, 24], 28, COLOURS.night);
        label(pen, grade, [middle, 68], showsNumbers.value ? 48 : 32, COLOURS.night, step - 20);
      }
    },
  };
}
