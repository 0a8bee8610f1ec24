import { CircleGeometry, Group, type Mesh, RingGeometry, Vector3 } from "three";
import { Preference } from "../../preferences";
import type { Api } from "../api";
import { mirror, stage, studio } from "./rooms";
import { discard, onFloor } from "./shapes";

export const ROOMS = ["studio", "stage", "passThrough"] as const;
export type Room = (typeof ROOMS)[number];

export const chosenRoom = new Preference<Room>("headset-room", "studio");
export const showsMirror = new Preference("headset-mirror", true);

const EDGE_M = 0.05;

/** The room that is drawn, and the floor that the cameras cover. Its origin is that floor's middle, and they are at -z. */
export class Scenery extends Group {
  canSeeThrough = false;
  /** Whatever has been chosen, since a walker must see the real room. */
  mustSeeThrough = false;
  wantsMirror = false;

  private readonly studio = studio();
  private readonly stage = stage();
  private readonly mirror = mirror();
  private area: Api["DanceArea"] | null = null;
  private outline?: Mesh;

  constructor() {
    super();
    this.add(this.studio, this.stage, this.mirror);
  }

  get room(): Room {
    if (this.canSeeThrough) return this.mustSeeThrough ? "passThrough" : chosenRoom.value;
    return chosenRoom.value === "stage" ? "stage" : "studio";
  }

  standOn(area: Api["DanceArea"] | null): void {
    if (this.outline) discard(this.outline);
    [this.area, this.outline] = [area, area ? outline(area) : undefined];
    if (this.outline) this.add(this.outline);
    this.position.copy(area?.middle_m ?? new Vector3());
    this.rotation.y = area ? area.front_rad + Math.PI : 0;
  }

  /** For a place in the rig's room. True where the cameras' floor is not known. */
  covers(place_m: Vector3): boolean {
    if (!this.area) return true;
    const { x, z } = place_m.clone().sub(this.position);
    const { reach_m } = this.area;
    return Math.hypot(x, z) <= (reach_m.at(Math.round((reach_m.length * Math.atan2(x, z)) / (2 * Math.PI))) ?? 0);
  }

  update(isAligned: boolean): void {
    const { room } = this;
    [this.studio.visible, this.stage.visible] = [room === "studio", room === "stage"];
    this.mirror.visible = room === "studio" || (this.wantsMirror && showsMirror.value);
    if (this.outline) this.outline.visible = isAligned;
  }
}

/** A patch of shade, which sets a figure on the floor for a fraction of a shadow's cost. */
export const shade = () => onFloor(new CircleGeometry(0.36, 24), "#000", 0.16);

function outline({ reach_m, front_rad }: Api["DanceArea"]): Mesh {
  const ring = onFloor(new RingGeometry(1, 2, reach_m.length), "#2f8cf0", 0.9);
  const corners = ring.geometry.getAttribute("position");
  for (let corner = 0; corner < corners.count; corner++) {
    const step = corner % (reach_m.length + 1);
    const radius_m = (reach_m[step % reach_m.length] ?? 0) + (step === corner ? 0 : EDGE_M);
    const bearing_rad = (2 * Math.PI * step) / reach_m.length - front_rad - Math.PI;
    corners.setX(corner, radius_m * Math.sin(bearing_rad)).setZ(corner, radius_m * Math.cos(bearing_rad));
  }
  return ring;
}
