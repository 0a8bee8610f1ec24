import { rigWords as say } from "../../text/rigs";

type Three<T> = [T, T, T];

/** As in cameras.json: a point p of the room, y up, is at R p + t for the camera, which looks along its own +z. */
interface Camera {
  name: string;
  width: number;
  K: Three<Three<number>>;
  R: Three<Three<number>>;
  t: Three<number>;
}

function placed({ name, width, K, R, t }: Camera) {
  const along = (axis: 0 | 1 | 2) => -(R[0][axis] * t[0] + R[1][axis] * t[1] + R[2][axis] * t[2]);
  const [x_m, height_m, z_m] = [along(0), along(1), along(2)];
  const [heading_rad, half_rad] = [Math.atan2(R[2][2], R[2][0]), Math.atan(width / 2 / K[0][0])];
  return { name, x_m, z_m, height_m, distance_m: Math.hypot(x_m, z_m), heading_rad, half_rad };
}

/** From above, x runs right and z down the page. Where the views overlap, the floor is darker. */
export function FloorPlan({ file }: { file: Record<string, unknown> | null }) {
  const cameras = ((file?.cameras ?? []) as Camera[]).map(placed);
  const reach_m = Math.min(
    30,
    Math.ceil(Math.max(2, ...cameras.flatMap((each) => [each.x_m, each.z_m].map(Math.abs))) + 0.6),
  );
  const grid = Array.from({ length: 2 * reach_m + 1 }, (_, at) => at - reach_m)
    .map((at) => `M${at} ${-reach_m}V${reach_m}M${-reach_m} ${at}H${reach_m}`)
    .join("");
  const view = ({ x_m, z_m, heading_rad, half_rad }: (typeof cameras)[number]) =>
    [-half_rad, half_rad]
      .map((turn) => [
        x_m + 9 * reach_m * Math.cos(heading_rad + turn),
        z_m + 9 * reach_m * Math.sin(heading_rad + turn),
      ])
      .join(" ");
  return (
    <figure class="rig-plan">
      <svg viewBox={`${-reach_m} ${-reach_m} ${2 * reach_m} ${2 * reach_m}`} role="img" aria-label={say.plan(cameras)}>
        <path d={grid} />
        {cameras.map((each) => (
          <polygon key={each.name} points={`${each.x_m},${each.z_m} ${view(each)}`} />
        ))}
        <path class="rig-middle" d="M-.25 0h.5M0-.25v.5" />
        {cameras.map((each, at) => (
          <g key={each.name} transform={`translate(${each.x_m} ${each.z_m}) scale(${reach_m / 160})`}>
            <circle r="14" />
            <text dy="6">{at + 1}</text>
          </g>
        ))}
      </svg>
      <figcaption>
        {cameras.map((each, at) => (
          <p key={each.name}>
            <strong>{at + 1}</strong> {say.place(each.name, each.height_m)}
          </p>
        ))}
        <small>{say.planHint}</small>
      </figcaption>
    </figure>
  );
}
