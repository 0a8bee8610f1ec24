/** Key poses one at a time, with the moves found among them and, for a teacher, a way to mark one. */

import "./moves.css";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { words as appWords } from "../../text/app";
import { moveWords } from "../../text/moves";
import type { Api } from "../api";
import type { Load } from "../load";
import { useMe } from "../me";
import { Card, Field, Loaded } from "../ui";
import { Figure } from "./Figure";
import { MoveBar, MoveList } from "./FoundMoves";
import { MarkExample, type Marking } from "./MarkExample";

const words = moveWords.steps;
const NEARBY = 8;
const SWIPE_PX = 30;
// A pose that is struck on a move's first count may come just before the move's start.
const EARLY_S = 0.15;

type Pose = Api["KeyPose"];

interface Props {
  poses: Pose[];
  found: Load<Api["FoundMoves"]>;
  marking: Marking;
  first?: number;
  cues?: Api["Cue"][];
  beside?: (pose: Pose) => ComponentChildren;
}

export function Steps({ poses, found, marking, first = 0, cues, beside }: Props) {
  const me = useMe();
  const [index, setIndex] = useState(Math.max(first, 0));
  const pose = poses[index];
  const stretches = found.value?.stretches ?? [];
  const current = pose && stretches.findLast((stretch) => stretch.start_s <= pose.time_s + EARLY_S);
  const cue = cues?.find(({ count }) => count === pose?.count);
  const show = ({ start_s }: Api["MoveStretch"]) =>
    setIndex(Math.min(poses.filter(({ time_s }) => time_s + EARLY_S < start_s).length, poses.length - 1));
  return (
    <div class="steps">
      <Card>
        {pose ? (
          <Stepper poses={poses} pose={pose} onStep={setIndex} move={current?.move_id && current.name} cue={cue?.text}>
            {beside?.(pose)}
          </Stepper>
        ) : (
          <p class="quiet">{words.none}</p>
        )}
        <MoveBar stretches={stretches} at_s={pose?.time_s} />
      </Card>
      <div class="stack">
        <Card title={moveWords.found.title}>
          <Loaded load={found}>{(all) => <MoveList found={all} current={current} onShow={show} />}</Loaded>
        </Card>
        {me.teaches && <MarkExample {...marking} pose={pose} onMarked={found.again} />}
      </div>
    </div>
  );
}

interface StepperProps {
  poses: Pose[];
  pose: Pose;
  onStep: (index: number) => void;
  move?: string;
  cue?: string;
  children?: ComponentChildren;
}

function Stepper({ poses, pose, onStep, move, cue, children }: StepperProps) {
  const [isMirrored, setMirrored] = useState(false);
  const index = poses.indexOf(pose);
  const step = (by: number) => poses[index + by] && onStep(index + by);
  const touched_px = useRef(0);
  const nearby = index - (index % NEARBY);

  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const isTyping = event.target instanceof HTMLInputElement && event.target.type !== "checkbox";
      if (by && !isTyping && !event.altKey && !event.metaKey) step(by);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  return (
    <>
      <div
        class={isMirrored ? "steps-stage mirrored" : "steps-stage"}
        onPointerDown={(event) => (touched_px.current = event.clientX)}
        onPointerUp={({ clientX }) => {
          if (Math.abs(clientX - touched_px.current) > SWIPE_PX) step(Math.sign(touched_px.current - clientX));
        }}
      >
        <Figure figure={pose.figure} before={poses[index - 1]?.figure} />
        {children}
        <p class="steps-caption" role="status">
          <strong>{words.at(pose)}</strong>
          {appWords.list(move, cue)}
        </p>
      </div>
      <div class="steps-controls">
        <button type="button" class="button" aria-disabled={index === 0} onClick={() => step(-1)}>
          {words.previous}
        </button>
        <input
          type="range"
          aria-label={words.pose}
          aria-valuetext={appWords.list(words.at(pose), words.number(index, poses.length))}
          max={poses.length - 1}
          value={index}
          onInput={(event) => onStep(event.currentTarget.valueAsNumber)}
        />
        <button type="button" class="button" aria-disabled={index === poses.length - 1} onClick={() => step(1)}>
          {words.next}
        </button>
      </div>
      <fieldset class={isMirrored ? "steps-strip mirrored" : "steps-strip"} aria-label={words.nearby}>
        {poses.slice(nearby, nearby + NEARBY).map((each, place) => (
          <button
            key={place}
            type="button"
            aria-label={words.at(each)}
            aria-pressed={each === pose}
            onClick={() => onStep(nearby + place)}
          >
            <Figure figure={each.figure} />
            {words.short(each)}
          </button>
        ))}
      </fieldset>
      <div class="steps-options">
        <Field type="checkbox" label={words.mirror} checked={isMirrored} onChange={() => setMirrored(!isMirrored)} />
        <p class="quiet">
          <span class="left">{words.sides.left}</span> <span class="right">{words.sides.right}</span>
        </p>
      </div>
    </>
  );
}
