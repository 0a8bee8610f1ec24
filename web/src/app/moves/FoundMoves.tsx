import "./moves.css";
import { useState } from "preact/hooks";
import { words as appWords } from "../../text/app";
import { moveWords } from "../../text/moves";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { Loaded, Waiting } from "../ui";

const words = moveWords.found;
const SHOWN_AT_FIRST = 8;
const SHADES = 4;

type Stretch = Api["MoveStretch"];

/** One dancer's row among a group's. */
export function FoundMoves({ take_id, name }: { take_id: string; name: string }) {
  const load = useLoad(() => call("GET /api/takes/{take_id}/moves", { take_id }));
  return (
    <div class="moves-dancer">
      <a href={`#/moves/take/${take_id}`}>{name}</a>
      <Loaded load={load}>
        {({ stretches }) => (stretches.length ? <MoveBar stretches={stretches} /> : <p class="quiet">{words.none}</p>)}
      </Loaded>
    </div>
  );
}

/** A shade only helps the eye along: the names say which move it is. */
function shadeOf(stretch: Stretch, all: Stretch[]): string {
  const ids = [...new Set(all.map(({ move_id }) => move_id).filter(Boolean))].sort();
  return stretch.move_id ? `shade-${ids.indexOf(stretch.move_id) % SHADES}` : "none";
}

export function MoveBar({ stretches, at_s }: { stretches: Stretch[]; at_s?: number }) {
  const [start_s = 0, end_s = 0] = [stretches[0]?.start_s, stretches.at(-1)?.end_s];
  const share = (time_s: number) => `${(100 * (time_s - start_s)) / (end_s - start_s)}%`;
  const told = (each: Stretch) => appWords.list(words.name(each), moveWords.where(each));
  return stretches.length ? (
    <div class="moves-bar" role="img" aria-label={stretches.map(told).join(". ")}>
      {stretches.map((each) => (
        <span
          key={each.start_s}
          class={shadeOf(each, stretches)}
          title={told(each)}
          style={{ width: share(start_s + each.end_s - each.start_s) }}
        >
          {each.move_id && each.name}
        </span>
      ))}
      {at_s !== undefined && <i style={{ left: share(at_s) }} />}
    </div>
  ) : null;
}

interface ListProps {
  found: Api["FoundMoves"];
  current?: Stretch;
  onShow: (stretch: Stretch) => void;
}

export function MoveList({ found, current, onShow }: ListProps) {
  const { updating } = found;
  // A lesson's lead-in has no counts, and is no part of the dance.
  const isCounted = found.stretches.some(({ counts }) => counts);
  const stretches = found.stretches.filter(({ counts }) => counts || !isCounted);
  const [isExpanded, setExpanded] = useState(false);
  return (
    <>
      {updating ? <Waiting>{moveWords.updating}</Waiting> : !stretches.length && <p class="quiet">{words.none}</p>}
      {stretches.length > 0 && (
        <ol class="moves-list">
          {stretches.slice(0, isExpanded ? undefined : SHOWN_AT_FIRST).map((each) => (
            <li key={each.start_s}>
              <button type="button" aria-current={each === current} onClick={() => onShow(each)}>
                <i class={shadeOf(each, stretches)} />
                <span class={each.move_id ? "named" : undefined}>{words.name(each)}</span>
                <small>{words.detail(each)}</small>
              </button>
            </li>
          ))}
        </ol>
      )}
      {stretches.length > SHOWN_AT_FIRST && !isExpanded && (
        <button type="button" class="button" onClick={() => setExpanded(true)}>
          {words.showAll(stretches.length)}
        </button>
      )}
    </>
  );
}
