/** The parts of the app that are fetched on demand, by the address's first word, and who may open each. */

import type { ComponentType } from "preact";
import type { Me } from "./me";

/** `path` is the rest of the address. */
export type AreaProps = { path: string[] };

export interface Area {
  isFor: (me: Me) => boolean;
  load: () => Promise<{ default: ComponentType<AreaProps> }>;
}

const dancers = (me: Me) => me.dances;
const members = (me: Me) => me.dances || me.role === "guardian";
const staff = (me: Me) => me.teaches;

export const AREAS = new Map<string, Area>(
  Object.entries({
    dance: { isFor: members, load: () => import("./dance/Dance") },
    headset: { isFor: dancers, load: () => import("./headset/Headset") },
    record: { isFor: members, load: () => import("./record/Record") },
    report: { isFor: members, load: () => import("./classes/TermReport") },
    edit: { isFor: staff, load: () => import("./edit/Edit") },
    classes: { isFor: staff, load: () => import("./classes/Classes") },
    together: { isFor: staff, load: () => import("./together/Together") },
    couples: { isFor: members, load: () => import("./couples/Couples") },
    moves: { isFor: members, load: () => import("./moves/Moves") },
    rate: { isFor: staff, load: () => import("./rate/Rate") },
    tips: { isFor: staff, load: () => import("./rate/Tips") },
    members: { isFor: members, load: () => import("./studio/Members") },
    rigs: { isFor: staff, load: () => import("./studio/Rigs") },
    avatar: { isFor: staff, load: () => import("./avatar/Avatar") },
    studio: { isFor: (me: Me) => me.role === "owner", load: () => import("./studio/Studio") },
    studios: { isFor: (me: Me) => me.role === "operator", load: () => import("./studio/Studios") },
  }),
);
