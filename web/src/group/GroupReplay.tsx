import "./replay.css";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Counted, Span } from "../payload";
import { Player, usePlayer } from "../replay/player";
import { useViewport, Views } from "../replay/StageView";
import { Caption, Controls, Scrubber } from "../replay/Transport";
import { Troupe } from "../scene/troupe";
import { text } from "../text";
import { groupWords } from "../text/group";
import { type Unpacked, useDancers, warmthsAt } from "./dancers";
import { Footage, type Video } from "./Footage";
import { marksOf } from "./limbs";
import type { GroupReplay as Replay } from "./payload";

const words = groupWords.replay;

export type GroupPlayer = Player<Replay>;

export interface Shown {
  player: GroupPlayer;
  names: string[];
  /** Dressed as the teacher. */
  leader?: number | null;
  /** λ. Without it there is no heat map. */
  sensitivity?: number;
}

interface Props extends Shown {
  segments: Counted[];
  video?: Video;
  /** Shown on the scrubber. */
  marked?: Span[];
  caption?: (time_s: number) => string | undefined;
  /** Below the buttons. */
  children?: ComponentChildren;
}

/** When the replay is replaced, as after a change of settings, the new player carries on from the old. */
export function useGroupPlayer(replay: Replay): GroupPlayer {
  const last = useRef<GroupPlayer>(undefined);
  const player = useMemo(() => {
    const [made, old] = [new Player(replay), last.current];
    if (old) {
      made.seek(old.time_s);
      made.setSpeed(old.speed);
      made.setMuted(old.muted);
      if (old.playing) made.play();
    }
    last.current = made;
    return made;
  }, [replay]);
  useEffect(() => () => player.dispose(), [player]);
  return player;
}

export function GroupReplay({ segments, video, marked = [], caption, children, ...shown }: Props) {
  const { player } = shown;
  const dancers = useDancers(player.replay);
  const [picture, setPicture] = useState<"video" | "figures" | "unplayable">("video");
  const [showsHeat, setShowsHeat] = useState(true);
  const [showsNames, setShowsNames] = useState(true);
  const said = usePlayer(player, () => caption?.(player.time_s));
  const hasHeat = shown.sensitivity !== undefined;
  const drawn = {
    ...shown,
    names: showsNames ? shortened(shown.names) : [],
    sensitivity: showsHeat ? shown.sensitivity : undefined,
  };
  const choices = (
    <>
      {video && picture !== "unplayable" && (
        <fieldset aria-label={words.picture}>
          {(["video", "figures"] as const).map((each) => (
            <button key={each} type="button" aria-pressed={each === picture} onClick={() => setPicture(each)}>
              {words.pictures[each]}
            </button>
          ))}
        </fieldset>
      )}
      {hasHeat && <Switch label={words.heat} isOn={showsHeat} onChange={setShowsHeat} />}
      <Switch label={words.names} isOn={showsNames} onChange={setShowsNames} />
    </>
  );
  const hint = picture === "unplayable" ? words.unplayable : hasHeat && showsHeat ? words.heatHint : words.hint;
  return (
    <section class="replay" aria-label={text.replay.heading}>
      {!dancers ? (
        <div class="stage group-stage" aria-busy="true" />
      ) : video && picture === "video" ? (
        <>
          <Footage {...drawn} dancers={dancers} video={video} onError={() => setPicture("unplayable")} />
          <div class="replay-views">{choices}</div>
        </>
      ) : (
        <Figures {...drawn} dancers={dancers} choices={choices} />
      )}
      <Caption player={player} said={said} hint={hint} />
      <Scrubber player={player} segments={segments} marked={marked} />
      <Controls player={player} segments={segments} />
      {children}
    </section>
  );
}

function Switch({ label, isOn, onChange }: { label: string; isOn: boolean; onChange: (isOn: boolean) => void }) {
  return (
    <fieldset>
      <button type="button" aria-pressed={isOn} onClick={() => onChange(!isOn)}>
        {label}
      </button>
    </fieldset>
  );
}

/** To fit over a head: the first name, and the last too where the first is shared. */
function shortened(names: string[]): string[] {
  const parted = names.map((name) => name.trim().split(/\s+/));
  return parted.map(([first = "", ...rest]) =>
    parted.filter(([other]) => other === first).length > 1 ? [first, ...rest.slice(-1)].join(" ") : first,
  );
}

type FiguresProps = Shown & { dancers: Unpacked[]; choices: ComponentChildren };

function Figures({ player, names, leader = null, sensitivity, dancers, choices }: FiguresProps) {
  const { start_s, framing } = player.replay;
  const cast = useMemo(
    () => ({ tracks: dancers.map((each) => each.track), start_s, framing, leader }),
    [dancers, leader],
  );
  const { canvas, stage } = useViewport(Troupe, cast);
  const labels = useRef<HTMLDivElement>(null);

  useEffect(() => {
    if (!stage) return;
    stage.onDraw = (places) =>
      places.forEach((place, index) => {
        const label = labels.current?.children[index] as HTMLElement | undefined;
        if (!label) return;
        label.hidden = !place;
        if (place) Object.assign(label.style, { left: `${100 * place[0]}%`, top: `${100 * place[1]}%` });
      });
    const draw = () => {
      dancers.forEach((dancer, index) => {
        const warmths = sensitivity && warmthsAt(dancer, player.time_s, sensitivity);
        stage.figures[index]?.mark(warmths ? marksOf(warmths) : null);
      });
      stage.show(player.time_s);
    };
    draw();
    return player.subscribe(draw);
  }, [stage, player, sensitivity, names.length]);

  return (
    <>
      {stage === null ? (
        <p class="stage-missing">{text.replay.noWebGl}</p>
      ) : (
        <div class="stage group-stage" aria-busy={!stage}>
          <canvas ref={canvas} role="img" aria-label={words.stage} />
          <div class="group-names" ref={labels}>
            {names.map((name, index) => (
              <span key={index} hidden>
                {name}
              </span>
            ))}
          </div>
        </div>
      )}
      <div class="replay-views">
        {choices}
        {stage !== null && <Views stage={stage} />}
      </div>
    </>
  );
}
