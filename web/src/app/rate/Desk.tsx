/** The criteria and the scale, beside whatever is being watched. */

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Preference, usePreference } from "../../preferences";
import { usePlayer } from "../../replay/player";
import { rateWords } from "../../text/rate";
import { Card, Choice, Warning } from "../ui";
import { scaleKeys, useKeys } from "./keys";
import { type Marked, Marking, type Scheme } from "./Marking";
import { useOutbox } from "./outbox";

/** A take's counts or a video's seconds, and when to play. */
export interface Part {
  name: string;
  start: number;
  end: number;
  start_s: number;
  end_s: number;
}

const said = rateWords.desk;
const WHOLE = { name: said.whole, start: 0, end: 0 };
const ratesBySegment = new Preference("rates-by-segment", false);

/** For those who ask for less motion, the dancing waits for Space. */
export const playsAtOnce = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;

export function SegmentChoice() {
  const [bySegment, choose] = usePreference(ratesBySegment);
  const options: [string, string][] = [
    ["", said.whole],
    ["segment", said.bySegment],
  ];
  return (
    <Choice
      label={said.by}
      options={options}
      value={bySegment ? "segment" : ""}
      onChange={(event) => choose(event.currentTarget.value !== "")}
    />
  );
}

interface DeskProps extends Marked {
  title: string;
  place: string;
  /** Null while they are not known. */
  segments: Part[] | null;
  noSegments: string;
  onPrevious?: () => void;
  onNext: () => void;
  children: (part: Part | undefined) => ComponentChildren;
}

export function Desk(props: DeskProps) {
  const { scheme, segments, onPrevious, onNext } = props;
  const [bySegment] = usePreference(ratesBySegment);
  const [at, setAt] = useState(0);
  const parts = bySegment ? segments : [];
  const part = parts?.[at];
  const previous = part && at > 0 ? () => setAt(at - 1) : onPrevious;
  const next = parts?.[at + 1] ? () => setAt(at + 1) : onNext;
  useKeys({ Enter: next, ArrowRight: next, N: next, ArrowLeft: previous, P: previous });
  const heading = useRef<HTMLHeadingElement>(null);
  // The last one's focus went with it, and a screen reader should say what comes now.
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus({ preventScroll: true });
  }, []);
  const { name, start, end } = part ?? WHOLE;
  return (
    <div class="rate-desk">
      <div class="rate-watch">{props.children(part)}</div>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a click must not take the focus, or Enter would repeat it */}
      <section class="card stack rate-panel" onMouseDown={(event) => event.preventDefault()}>
        <div class="rate-heading" role="status">
          <h2 ref={heading} tabIndex={-1}>
            {props.title}
          </h2>
          <p class="quiet">
            {props.place} · <strong>{name}</strong>
          </p>
        </div>
        {bySegment && segments?.length === 0 && <p class="quiet">{props.noSegments}</p>}
        {parts && <Marking key={`${start} ${end}`} {...props} start={start} end={end} />}
        <div class="rate-moves">
          <button type="button" class="button" aria-disabled={!previous} onClick={previous}>
            {said.previous}
          </button>
          <Saved />
          <button type="button" class="button primary" onClick={next}>
            {said.next}
          </button>
        </div>
        <Trouble />
      </section>
      <Keys scheme={scheme} />
    </div>
  );
}

/** After the last in a queue. */
export function Ending({
  says,
  onPrevious,
  children,
}: {
  says: string;
  onPrevious?: () => void;
  children?: ComponentChildren;
}) {
  useKeys({ ArrowLeft: onPrevious, P: onPrevious });
  return (
    <Card>
      <p role="status">{says}</p>
      <div class="buttons">
        {onPrevious && (
          <button type="button" class="button" onClick={onPrevious}>
            {said.previous}
          </button>
        )}
        {children}
      </div>
      {onPrevious && <Saved />}
      <Trouble />
    </Card>
  );
}

function Saved() {
  const outbox = useOutbox();
  return <span class="quiet">{usePlayer(outbox, () => (outbox.unsent.length ? said.saving : said.saved))}</span>;
}

function Trouble() {
  const outbox = useOutbox();
  const trouble = usePlayer(outbox, () =>
    outbox.isHeld ? said.held(outbox.unsent.length) : outbox.failure && said.lost(outbox.failure),
  );
  return <Warning>{trouble}</Warning>;
}

function Keys({ scheme }: { scheme: Scheme }) {
  return (
    <div class="rate-help quiet">
      <dl>
        {said.keys(scaleKeys(scheme.options)).map(([keys, action]) => (
          <div key={action}>
            <dt>
              {keys.split(" ").map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{action}</dd>
          </div>
        ))}
      </dl>
      <p>{said.blind}</p>
    </div>
  );
}
