import "./headset.css";
import { useEffect, useRef } from "preact/hooks";
import { headsetWords } from "../../text/headset";
import { call, Refusal } from "../api";
import type { AreaProps } from "../areas";
import { wearStudioAvatar } from "../avatar/wardrobe";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Form, Loaded, Missing, Page, Warning } from "../ui";
import { Calibration } from "./calibration";
import { chosenRoom } from "./scenery";
import { loadFloorPlan } from "./tether";
import { loadChoices, Visit } from "./visit";
import { World } from "./world";

const words = headsetWords.page;

type Mode = keyof typeof words.modes;

export default function Headset({ path: [first, rig_id] }: AreaProps) {
  const me = useMe();
  if (first !== "calibrate") return <Dancing lesson_id={first} dancer_id={me.member_id} />;
  return me.teaches && rig_id ? <Calibrating rig_id={rig_id} /> : <Missing />;
}

function Dancing({ lesson_id, dancer_id }: { lesson_id?: string; dancer_id: string }) {
  const load = useLoad(() => Promise.all([loadChoices(), wearStudioAvatar()]));
  return (
    <Page narrow title={words.title} lead={words.lead} back={{ href: "#/lessons", label: words.onScreen }}>
      <Loaded load={load}>
        {([choices]) => (
          <Door
            steps={words.steps}
            modes={["immersive-vr", "immersive-ar"]}
            begin={(world) => new Visit(world, choices, dancer_id, lesson_id)}
          />
        )}
      </Loaded>
    </Page>
  );
}

function Calibrating({ rig_id }: { rig_id: string }) {
  const load = useLoad(() => Promise.all([call("GET /api/rigs/{rig_id}", { rig_id }), loadFloorPlan(rig_id)]));
  return (
    <Loaded load={load}>
      {([rig, plan]) => (
        <Page
          narrow
          title={words.calibrate(rig.name)}
          lead={words.calibrateLead}
          back={{ href: `#/rigs/${rig_id}`, label: words.rig }}
        >
          <Door
            steps={words.calibrateSteps}
            modes={["immersive-ar", "immersive-vr"]}
            begin={(world) => new Calibration(world, rig_id, plan)}
          />
        </Page>
      )}
    </Loaded>
  );
}

interface DoorProps {
  steps: string[];
  /** The better first. */
  modes: Mode[];
  begin: (world: World) => { end(): void };
}

/** The way in. What was going on inside waits while the wearer is out, until they leave this page. */
function Door({ steps, modes, begin }: DoorProps) {
  const load = useLoad(async () => {
    const works = await Promise.all(modes.map((mode) => navigator.xr?.isSessionSupported(mode).catch(() => false)));
    return modes.filter((_, index) => works[index]);
  });
  const inside = useRef<{ world: World; visit: { end(): void } }>(null);
  useEffect(
    () => () => {
      inside.current?.visit.end();
      inside.current?.world.dispose();
    },
    [],
  );

  async function enter(mode: Mode) {
    if (inside.current?.world.session) return;
    const features = { requiredFeatures: ["local-floor"], optionalFeatures: ["hand-tracking"] };
    const session = await navigator.xr?.requestSession(mode, features).catch(() => undefined);
    if (!session) throw new Refusal(409, words.refused);
    try {
      if (!inside.current) {
        const world = new World();
        inside.current = { world, visit: begin(world) };
      }
      if (mode === "immersive-ar") chosenRoom.value = "passThrough";
      await inside.current.world.enter(session);
    } catch (error) {
      session.end();
      throw error;
    }
  }

  return (
    <Card title={words.before}>
      <ol class="headset-steps">
        {steps.map((step) => (
          <li key={step}>{step}</li>
        ))}
      </ol>
      {load.value?.length === 0 && <Warning>{isSecureContext ? words.noHeadset : words.insecure}</Warning>}
      {load.value?.map((mode, index) => (
        <Form key={mode} secondary={index > 0} label={words.modes[mode]} action={() => enter(mode)} />
      ))}
    </Card>
  );
}
