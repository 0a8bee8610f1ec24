import { words } from "../../text/app";
import { danceWords } from "../../text/dance";
import { headsetWords } from "../../text/headset";
import { type Api, pages } from "../api";
import { loadMaterial } from "../dance/material";
import { loadPairedRigs, usualRig } from "../dance/rig";
import { Floor } from "./floor";
import { type Blocks, say } from "./paint";
import { loadFloorPlan } from "./tether";
import { choice, Errand, Pager } from "./widgets";
import type { Layout, Screen, World } from "./world";

export type Choices = Awaited<ReturnType<typeof loadChoices>>;

export async function loadChoices() {
  const [found, rigs] = await Promise.all([pages("GET /api/lessons"), loadPairedRigs()]);
  return { lessons: found.flatMap((page) => page.lessons).filter((lesson) => lesson.state === "ready"), rigs };
}

/** A dancer's whole stay in the headset. As a screen, it is the choice of rig and lesson. */
export class Visit implements Screen {
  private readonly errand = new Errand();
  private readonly pagers = { lessons: new Pager(5), rigs: new Pager(5) };
  private floor?: Floor;
  private asksPlace: boolean;
  private standsOn = "";
  private hasEnded = false;

  constructor(
    private readonly world: World,
    private readonly choices: Choices,
    private readonly dancer_id: string,
    private wanted?: string,
  ) {
    // Somebody at home must not record whoever is in the studio.
    this.asksPlace = choices.rigs.length > 0 && !this.rig && usualRig.value !== "";
    world.open(this);
  }

  layout(): Layout {
    return { board: [...(this.asksPlace ? this.places() : this.lessons()), ...this.errand.blocks] };
  }

  update(): void {
    if (!this.wanted || this.asksPlace) return;
    this.choose(this.wanted);
    this.wanted = undefined;
  }

  end(): void {
    this.hasEnded = true;
    this.floor?.end();
  }

  private get rig(): Api["Rig"] | undefined {
    return this.choices.rigs.find(({ rig_id }) => rig_id === usualRig.value);
  }

  private places(): Blocks {
    const button = ({ rig_id, name }: { rig_id: string; name: string }) => {
      const chosen = choice(name, usualRig, rig_id);
      const press = () => {
        chosen.press?.();
        this.asksPlace = false;
      };
      return [{ ...chosen, press }];
    };
    const places = [...this.choices.rigs, { rig_id: "", name: danceWords.elsewhere }];
    return [say("title", danceWords.where), ...this.pagers.rigs.show(places, (shown) => shown.map(button))];
  }

  private lessons(): Blocks {
    const { lessons, rigs } = this.choices;
    const button = ({ title, lesson_id }: Api["Lesson"]) => [{ label: title, press: () => this.choose(lesson_id) }];
    const place = {
      label: headsetWords.place(this.rig?.name ?? danceWords.elsewhere),
      span: 3,
      press: () => {
        this.asksPlace = true;
      },
    };
    return [
      say("title", headsetWords.chooseLesson),
      say("body", !lessons.length && words.lessons.none),
      ...this.pagers.lessons.show(lessons, (shown) => shown.map(button)),
      { height: 10, shows: null, draw: () => {} },
      [...(rigs.length ? [place] : []), { label: headsetWords.leave, press: () => this.world.session?.end() }],
    ];
  }

  private choose(lesson_id: string): void {
    const { world, rig } = this;
    this.errand.run(async () => {
      const [material, plan] = await Promise.all([loadMaterial(lesson_id), rig && loadFloorPlan(rig.rig_id)]);
      if (this.hasEnded) return;
      const room = `${rig?.rig_id} ${plan?.version}`;
      if (room !== this.standsOn) {
        this.standsOn = room;
        world.scenery.standOn(plan?.area ?? null);
        world.centre();
      }
      this.floor = new Floor(world, material, rig, this.dancer_id, () => {
        this.floor?.end();
        this.floor = undefined;
        world.open(this);
      });
      world.open(this.floor);
    });
  }
}
