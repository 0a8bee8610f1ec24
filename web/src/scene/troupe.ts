import { Box3, BoxGeometry, MathUtils, Mesh, MeshLambertMaterial, Vector3 } from "three";
import { Figure, STUDENT, TEACHER } from "./figure";
import { isSeen, PLACES } from "./pose";
import { FRAMINGS } from "./stage";
import type { Track } from "./track";
import { FLOOR_COLOUR, Viewport } from "./viewport";

// Room round the hips for an arm or a kick.
const REACH_M = 0.75;
const OVERHEAD_M = 2.2;
const NAME_OVER_HIPS_M = 1;
const SAMPLE_S = 0.25;

export interface Cast {
  /** Already in their places on one floor. */
  tracks: Track[];
  start_s: number;
  framing: keyof typeof FRAMINGS;
  /** Dressed as the teacher. */
  leader: number | null;
}

/** Any number of figures on one floor, who all stay in the picture from every side. */
export class Troupe extends Viewport {
  readonly figures: Figure[];
  /** Told where each name goes, as shares of the canvas from its top left. Null for a dancer who is unseen. */
  onDraw?: (places: ([x: number, y: number] | null)[]) => void;

  private readonly room: Box3;
  private readonly floor: Mesh;
  private overheads: (Vector3 | null)[] = [];

  constructor(
    canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
    private readonly cast: Cast,
  ) {
    super(canvas, context);
    const { hasFloor } = FRAMINGS[cast.framing];
    this.figures = cast.tracks.map((_, index) => new Figure(index === cast.leader ? TEACHER : STUDENT));
    this.room = roomOf(cast, hasFloor ? 0 : 0.7);
    this.floor = floorOf(this.room);
    for (const each of [...this.figures, ...(hasFloor ? [this.floor] : [])]) this.scene.add(each);
    this.renderer.shadowMap.enabled = hasFloor;

    const [size, middle] = [this.room.getSize(new Vector3()), this.room.getCenter(this.controls.target)];
    const radius_m = size.length() / 2 + REACH_M;
    // From higher up where the group is deep, so that the front row does not hide the back.
    Object.assign(this.eye, { distance_m: 3 + 2.5 * radius_m, fromAbove_rad: Math.max(1.42 - 0.07 * size.z, 1.15) });
    this.camera.far = this.eye.distance_m + 3 * radius_m;
    this.key.position.setLength(2 * radius_m).add(middle);
    this.key.target.position.copy(middle);
    this.key.target.updateMatrixWorld();
    this.key.shadow.mapSize.setScalar(1024);
    const reach = { left: -radius_m, right: radius_m, top: radius_m, bottom: -radius_m };
    Object.assign(this.key.shadow.camera, reach, { near: 0.5 * radius_m, far: 4 * radius_m });
    this.viewFrom(0);
  }

  show(time_s: number): void {
    this.overheads = this.cast.tracks.map((track, index) => {
      const pose = track.poseAt(time_s);
      this.figures[index]?.strike(pose);
      return isSeen(pose) ? new Vector3().fromArray(pose, PLACES.hips).add({ x: 0, y: NAME_OVER_HIPS_M, z: 0 }) : null;
    });
    this.draw();
  }

  draw(): void {
    const { camera, canvas, room } = this;
    if (!canvas.clientHeight) return;
    camera.aspect = canvas.clientWidth / canvas.clientHeight;
    camera.updateMatrixWorld();
    const slopes = [0, 1, 2, 3, 4, 5, 6, 7].map((corner) => {
      const [x, y, z] = [1, 2, 4].map((bit) => (corner & bit ? room.max : room.min)) as [Vector3, Vector3, Vector3];
      const seen = new Vector3(x.x, y.y, z.z).applyMatrix4(camera.matrixWorldInverse);
      return Math.max((Math.abs(seen.x) + REACH_M) / camera.aspect, Math.abs(seen.y)) / -seen.z;
    });
    camera.fov = MathUtils.radToDeg(2 * Math.atan(1.12 * Math.max(...slopes)));
    camera.updateProjectionMatrix();
    this.renderer.render(this.scene, camera);
    const places = this.overheads.map((each) => each?.clone().project(camera));
    this.onDraw?.(places.map((each) => (each ? [(1 + each.x) / 2, (1 - each.y) / 2] : null)));
  }

  override dispose(): void {
    for (const held of [...this.figures, this.floor.geometry]) held.dispose();
    super.dispose();
  }
}

/** Over and under everywhere that anyone's hips go. */
function roomOf({ tracks, start_s }: Cast, bottom_m: number): Box3 {
  const room = new Box3();
  for (const track of tracks) {
    for (let since_s = 0; since_s <= track.duration_s; since_s += SAMPLE_S) {
      const pose = track.poseAt(start_s + since_s);
      if (isSeen(pose)) room.expandByPoint(new Vector3().fromArray(pose, PLACES.hips));
    }
  }
  if (room.isEmpty()) room.expandByPoint(new Vector3());
  [room.min.y, room.max.y] = [bottom_m, OVERHEAD_M];
  return room;
}

function floorOf(room: Box3): Mesh {
  const [size, middle] = [room.getSize(new Vector3()), room.getCenter(new Vector3())];
  const slab = new Mesh(
    new BoxGeometry(size.x + 2 * REACH_M, 0.04, size.z + 2 * REACH_M),
    new MeshLambertMaterial({ color: FLOOR_COLOUR }),
  );
  slab.receiveShadow = true;
  slab.position.copy(middle).setY(-0.02);
  return slab;
}
