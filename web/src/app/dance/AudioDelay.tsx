import "./dance.css";
import { useEffect, useState } from "preact/hooks";
import { usePreference } from "../../preferences";
import { danceWords } from "../../text/dance";
import { extraDelay_s } from "./speaker";
import { type TapResult, TapTest } from "./taps";

const words = danceWords.delay;

/** The tap test. `onStart` should silence any music. */
export function AudioDelay({ onStart }: { onStart?: () => void }) {
  const [extra_s, setExtra] = usePreference(extraDelay_s);
  const [test, setTest] = useState<TapTest>();
  const [result, setResult] = useState<TapResult>();
  const [taps, setTaps] = useState(0);
  useEffect(() => () => test?.cancel(), [test]);

  function start(pad: HTMLElement) {
    // The taps may run on past the last click.
    if (result) return;
    // Safari leaves the focus where it was, and Space would then not tap.
    pad.focus();
    onStart?.();
    setTaps(0);
    setTest(
      new TapTest((ended) => {
        setTest(undefined);
        setResult(ended);
      }),
    );
  }

  function tap({ timeStamp }: Event) {
    test?.tap(timeStamp / 1000);
    setTaps(test?.taps_s.length ?? 0);
  }

  const said = result && result.outcome !== "measured" ? words.outcomes[result.outcome] : words.setting(extra_s);
  return (
    <div class="dance-delay">
      <p class="quiet">{words.why}</p>
      <button
        type="button"
        class={test ? "dance-pad tapping" : "dance-pad"}
        aria-disabled={Boolean(result)}
        onClick={(event) => test || start(event.currentTarget)}
        onPointerDown={tap}
        onKeyDown={(event) => [" ", "Enter"].includes(event.key) && !event.repeat && tap(event)}
      >
        {test ? words.tap : result ? words.done : words.start}
        {test && <small aria-hidden="true">{words.taps(taps)}</small>}
      </button>
      <p role="status">{test ? words.how : said}</p>
      <div class="dance-row">
        {result && (
          <button type="button" class="button" onClick={() => setResult(undefined)}>
            {words.again}
          </button>
        )}
        {!test && extra_s > 0 && (
          <button type="button" class="button" onClick={() => setExtra(0)}>
            {words.reset}
          </button>
        )}
      </div>
    </div>
  );
}
