/** Calibrating a rig by walking round its floor, with no headset. */

import { useRef } from "preact/hooks";
import { rigWords as say } from "../../text/rigs";
import { type Api, call, Refusal } from "../api";
import { useLoad } from "../load";
import { Card, type Entries, Field, Form, Loaded, Warning } from "../ui";
import { FloorPlan } from "./FloorPlan";

export function Calibration({ rig: { rig_id, online }, onStart }: { rig: Api["Rig"]; onStart: (id: string) => void }) {
  const load = useLoad(
    () =>
      call("GET /api/rigs/{rig_id}/cameras", { rig_id }).catch((error) => {
        if (error instanceof Refusal && error.status === 404) return null;
        throw error;
      }),
    // Someone may be calibrating it from a headset.
    () => 10,
  );

  async function start({ text }: Entries) {
    const height_m = Number(text("height")) / 100;
    onStart((await call("POST /api/rigs/{rig_id}/calibrations", { rig_id, height_m })).calibration_id);
  }

  return (
    <Card title={say.calibration}>
      <Loaded load={load}>
        {(inUse) =>
          inUse ? (
            <>
              <p>
                <strong>{say.age(inUse.started_at)}</strong> {inUse.verdict}
              </p>
              <FloorPlan file={inUse.cameras} />
              <h3>{say.again}</h3>
            </>
          ) : (
            <Warning>{say.never}</Warning>
          )
        }
      </Loaded>
      {online ? (
        <>
          <Form label={say.start} action={start}>
            <p>{say.how}</p>
            <Field {...say.height} name="height" type="number" min={80} max={230} step="any" />
          </Form>
          <a href={`#/headset/calibrate/${rig_id}`}>{say.headset}</a>
        </>
      ) : (
        <p class="quiet">{say.needsOnline}</p>
      )}
    </Card>
  );
}

/** Read from across the room. */
export function Walk({
  calibration_id,
  rig,
  onClose,
}: {
  calibration_id: string;
  rig: Api["Rig"];
  onClose: () => void;
}) {
  const load = useLoad(
    () => call("GET /api/calibrations/{calibration_id}", { calibration_id }),
    ({ state }) => state === "walking" && 1,
  );
  const guidance = rig.health?.guidance;
  const hasBegun = useRef(false);
  hasBegun.current ||= Boolean(guidance);
  const walking = rig.online ? guidance || (hasBegun.current ? say.solving : say.stepIn) : say.lost;
  return (
    <Loaded load={load}>
      {({ state, verdict, cameras }) => (
        <>
          <div class="rig-walk" role="status">
            <p>{state === "walking" ? walking : state === "solved" ? say.solved : say.refused}</p>
            {verdict}
          </div>
          {cameras && (
            <div class="columns">
              <Card>
                <FloorPlan file={cameras} />
              </Card>
            </div>
          )}
          <button type="button" class="button" onClick={onClose}>
            {say.close}
          </button>
        </>
      )}
    </Loaded>
  );
}
