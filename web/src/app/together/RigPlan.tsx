import { useRef } from "preact/hooks";
import { floorUnder, type Place, Plan } from "../../group/Plan";
import { call } from "../api";
import { useLoad } from "../load";

/** People on a rig's floor, with its cameras at the bottom to go by. Give it the rig as its `key`. */
export function RigPlan({ rig_id, places_m }: { rig_id: string; places_m: Place[] }) {
  // Without them the people still show.
  const plan = useLoad(async () => (rig_id ? call("GET /api/rigs/{rig_id}/floor", { rig_id }) : undefined)).value;
  const front_rad = plan?.area?.front_rad ?? 0;
  const [cos, sin] = [Math.cos(front_rad), Math.sin(front_rad)];
  const turned = (x = Number.NaN, z = Number.NaN) => [x * cos - z * sin, x * sin + z * cos];
  const people_m = places_m.map((place) => turned(place?.[0], place?.[1]));
  const cameras = plan?.cameras.map(({ name, at_m }) => ({ name, place_m: turned(at_m?.x, at_m?.z) })) ?? [];
  // It only ever grows, so that the plan stays still as people move.
  const floor = useRef(floorUnder([]));
  floor.current = floorUnder([...people_m, ...cameras.map((each) => each.place_m)], floor.current);
  return <Plan floor={floor.current} places_m={people_m} cameras={cameras} />;
}
