import { Group } from "three";
import { band, CRITERIA, type Criterion, type Finding, type Payload, type Scores } from "../../payload";
import { showsNumbers } from "../../preferences";
import { findingAt, firstFix, limbToColour, wordsOf } from "../../review/logic";
import { Figure, STUDENT, TEACHER } from "../../scene/figure";
import { Track } from "../../scene/track";
import { text } from "../../text";
import { headsetWords } from "../../text/headset";
import { type Api, call, Refusal } from "../api";
import { sleep } from "../dance/clock";
import type { Range } from "../dance/counts";
import type { Material } from "../dance/material";
import { LessonPlayer } from "../dance/player";
import { type Blocks, type Button, COLOURS, say } from "./paint";
import { radar } from "./radar";
import { shade } from "./scenery";
import { discard } from "./shapes";
import { Errand, Pager } from "./widgets";
import type { Layout, Screen } from "./world";

const words = headsetWords.review;
const ASK_EVERY_S = 0.4;
export const SLOWLY = 0.5;
const APART_M = 1.5;

type Loaded = { take: Api["Take"]; payload: Payload; notes: Api["Notes"]; tracks: [Track, Track] | null };

const rangeOf = ([first_count, last_count]: [number, number]): Range => ({ first_count, last_count });
const grade = (score: number | null) => text.grade(score, showsNumbers.value);

/** A take's review: words to the left, scores to the right, and both dancers ahead, in step. */
export class ReviewScreen implements Screen {
  readonly things = new Group().translateZ(-2.2);

  private readonly teacher = new Figure(TEACHER);
  private readonly student = new Figure(STUDENT);
  private readonly spots = [this.teacher, this.student].map((figure) => new Group().add(figure, shade()));
  /** Its own, since what the floor's player plays is recorded. */
  private readonly player: LessonPlayer;
  private readonly errand = new Errand();
  private readonly pagers = { segments: new Pager(6), comments: new Pager(1) };
  private loaded?: Loaded;
  private watched?: Finding;
  /** The one that the timeline shows. */
  private criterion: Criterion = "accuracy";
  private isOverlaid = false;
  private isOpen = true;

  constructor(
    take_id: string,
    { lesson, music }: Material,
    private readonly practise: (slowLoop?: Range) => void,
  ) {
    this.player = Object.assign(new LessonPlayer(lesson, music), { isImmersive: true });
    this.things.add(...this.spots).visible = false;
    this.errand.run(() => this.load(take_id));
  }

  layout(): Layout {
    const again = { label: words.again, press: () => this.practise() };
    if (!this.loaded) {
      const waiting = this.errand.isBusy ? [say("body", words.waiting)] : this.errand.blocks;
      return { board: [say("title", text.title), ...waiting, [again]] };
    }
    const { payload, take } = this.loaded;
    const weakest = payload.weakest_counts;
    const loop = weakest && { label: words.loop(text.counts(weakest)), press: () => this.practise(rangeOf(weakest)) };
    return {
      left: this.opening(payload),
      right: [...this.scores(this.loaded), ...this.comments(this.loaded.notes)],
      desk: [
        [again, ...(loop ? [{ ...loop, isMain: true, span: 2 }] : [])],
        this.loaded.tracks && this.replayControls(),
        ...(payload.review.outcome === "scored" ? this.timeline(payload) : []),
        say("warning", this.player.failure || (take.partial && words.partial)),
      ],
    };
  }

  update(): void {
    if (!this.loaded?.tracks) return;
    const { teacher, student, isOverlaid } = this;
    const { payload, tracks } = this.loaded;
    const { time_s } = this.player;
    teacher.strike(tracks[0].poseAt(time_s));
    student.strike(tracks[1].poseAt(time_s));
    student.highlight(limbToColour(payload.review, this.watched ?? findingAt(payload.review.findings, time_s)));
    teacher.isGhost = isOverlaid;
    for (const [side, spot] of this.spots.entries()) spot.position.x = isOverlaid ? 0 : (side - 0.5) * APART_M;
    this.things.visible = true;
  }

  pause(): void {
    this.player.pause();
  }

  dispose(): void {
    this.isOpen = false;
    this.player.dispose();
    for (const figure of [this.teacher, this.student]) figure.removeFromParent().dispose();
    discard(this.things);
  }

  private async load(take_id: string): Promise<void> {
    let take = await call("GET /api/takes/{take_id}", { take_id });
    while (!take.review) {
      if (take.state === "failed") throw new Refusal(409, take.failure);
      await sleep(ASK_EVERY_S);
      if (!this.isOpen) return;
      take = await call("GET /api/takes/{take_id}", { take_id });
    }
    const [replay, notes] = await Promise.all([
      call("GET /api/takes/{take_id}/replay", { take_id }),
      call("GET /api/takes/{take_id}/notes", { take_id }),
    ]);
    const payload = replay.payload as unknown as Payload;
    this.loaded = { take, payload, notes, tracks: payload.replay && (await Track.ofReplay(payload.replay)) };
    const fix = firstFix(payload.review);
    this.criterion = fix?.criterion ?? this.criterion;
    this.player.seek(fix ? (fix.start_s + fix.end_s) / 2 : (payload.replay?.opens_at_s ?? 0));
    if (notes.unread) await call("POST /api/takes/{take_id}/notes/read", { take_id });
  }

  private opening({ review, praise }: Payload): Blocks {
    if (review.outcome !== "scored") {
      const reasons = new Set(review.not_scored.map(({ reason }) => reason));
      return [
        say("eyebrow", text.unscored.label),
        say("headline", text.unscored.outcomes[review.outcome].heading),
        ...[...reasons, words.unscored].map((reason) => say("body", reason)),
      ];
    }
    const fix = firstFix(review);
    return [
      praise && say("eyebrow", text.opening.strength),
      praise && say("headline", wordsOf(praise, showsNumbers.value)),
      say("eyebrow", fix ? text.opening.fix : text.opening.noFix),
      say("headline", fix ? wordsOf(fix, showsNumbers.value) : text.opening.noFindings),
      review.advice && say("eyebrow", text.opening.tip),
      say("body", review.advice?.text),
      fix && [{ label: text.opening.watch, isOn: Boolean(this.watched), press: () => this.watch(fix) }],
    ];
  }

  private scores({ take, payload: { review, history } }: Loaded): Blocks {
    if (review.outcome !== "scored") return [];
    // A teacher's own scores stand in for the model's.
    const given: Partial<Scores> = take.scores ?? {};
    const scores = Object.fromEntries(CRITERIA.map((each) => [each, given[each] ?? null])) as Scores;
    const title = take.teacher_score ? words.byTeacher : text.scores.overall;
    return [
      say("title", `${title}: ${grade(take.overall)}`, true),
      radar(
        [
          [words.thisTake, scores],
          [words.last, history.last?.scores],
          [words.best, history.best?.scores],
        ],
        grade,
      ),
      ...[...new Set(review.not_scored.map(({ reason }) => reason))].map((reason) => say("quiet", reason)),
    ];
  }

  private comments({ comments }: Api["Notes"]): Blocks {
    return this.pagers.comments.show(comments, (shown) =>
      shown.flatMap(({ count, text: comment, teacher_name }) => [
        say("eyebrow", words.commentBy(teacher_name)),
        say("body", words.comment(count, comment)),
      ]),
    );
  }

  private replayControls(): Button[] {
    const { player, isOverlaid } = this;
    const turn = () => {
      for (const spot of this.spots) spot.rotation.y += Math.PI / 2;
    };
    const overlay = () => {
      this.isOverlaid = !isOverlaid;
    };
    return [
      player.isPlaying
        ? { label: text.replay.pause, press: () => player.pause() }
        : { label: text.replay.play, press: () => player.play() },
      {
        label: text.replay.times(SLOWLY),
        isOn: player.speed !== 1,
        press: () => player.setSpeed(player.speed === 1 ? SLOWLY : 1),
      },
      { label: text.replay.layouts.overlaid, isOn: isOverlaid, press: overlay },
      { label: words.turn, press: turn },
    ];
  }

  private timeline({ review }: Payload): Blocks {
    const { criterion, player } = this;
    const { count } = player;
    const next = () => {
      this.criterion = CRITERIA[CRITERIA.indexOf(criterion) + 1] ?? CRITERIA[0];
    };
    const name = { label: text.timeline.heading, detail: text.criteria[criterion].name, span: 2, press: next };
    const buttons = review.segments.map(({ counts, scores, start_s }) => {
      const score = scores[criterion];
      const press = () => {
        this.watched = undefined;
        player.setLoop(null);
        player.seek(start_s);
      };
      const [colour, isOn] = [COLOURS[score === null ? "none" : band(score)], counts[0] <= count && count <= counts[1]];
      return { label: text.countRange(counts), detail: grade(score), colour, isOn, press };
    });
    return this.pagers.segments.show(buttons, (shown) => [[name, ...shown]]);
  }

  private watch(finding: Finding): void {
    this.watched = finding;
    this.player.setLoop(rangeOf(finding.counts));
    this.player.play();
  }
}
