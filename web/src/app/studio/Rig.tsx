/** One rig: its health, its cameras and its calibration. */

import "./rig.css";
import { useEffect, useState } from "preact/hooks";
import { words } from "../../text/app";
import { rigWords as say } from "../../text/rigs";
import { moveOn } from "../address";
import { type Api, call, download, explain } from "../api";
import { useLoad } from "../load";
import { Card, Copyable, Field, Form, Loaded, Page, Row, Rows, Tag, Warning } from "../ui";
import { Calibration, Walk } from "./Calibration";

// Over all of a rig's cameras, which leaves most of a sign-in's allowance of requests to the rest of the page.
const PICTURES_PER_S = 8;

export function RigState({ online, paired }: Api["Rig"]) {
  return <Tag good={online}>{online ? words.rigs.online : paired ? words.rigs.offline : words.rigs.unpaired}</Tag>;
}

export function pairing({ code, expires_at }: Api["PairingCode"]) {
  return (
    <div class="stack">
      <Copyable {...words.rigs.pair(expires_at)} value={`eightcount edge pair ${location.origin} ${code}`} />
      <Copyable label={words.rigs.connect} hint={say.pairingHint} value="eightcount edge connect" />
    </div>
  );
}

export function RigPage({ rig_id }: { rig_id: string }) {
  const [walkId, setWalkId] = useState("");
  const load = useLoad(
    () => call("GET /api/rigs/{rig_id}", { rig_id }),
    () => (walkId ? 0.5 : 2),
  );
  return (
    <Loaded load={load}>
      {(rig) => {
        const health = rig.online ? rig.health : null;
        return (
          <Page title={rig.name} back={{ href: "#/rigs", label: words.sections.rigs }}>
            {walkId ? (
              <Walk calibration_id={walkId} rig={rig} onClose={() => setWalkId("")} />
            ) : (
              <>
                <Status rig={rig} />
                {health && !health.simulated && <Cameras rig_id={rig_id} cameras={health.cameras} />}
                <div class="columns">
                  {rig.paired && !rig.health?.simulated && <Calibration rig={rig} onStart={setWalkId} />}
                  <Settings rig={rig} onChange={load.again} />
                </div>
              </>
            )}
          </Page>
        );
      }}
    </Loaded>
  );
}

function Status({ rig }: { rig: Api["Rig"] }) {
  const health = rig.online ? rig.health : null;
  const told = [
    !rig.online && rig.paired && `${words.rigs.offlineHint} ${say.lastSeen(rig.last_seen_at)}`,
    health?.simulated && say.simulated,
    health?.recording_take_ids.length && say.recording(health.recording_take_ids.length),
    health?.spooled_chunks && say.unsent,
  ];
  return (
    <>
      <p class="rig-status" role="status">
        <RigState {...rig} /> {told.filter(Boolean).join(" ")}
      </p>
      {health?.alerts.map((alert) => (
        <Warning key={alert}>{alert}</Warning>
      ))}
    </>
  );
}

function Cameras({ rig_id, cameras }: { rig_id: string; cameras: Api["CameraHealth"][] }) {
  const [isAiming, setAiming] = useState(false);
  return (
    <Card title={say.cameras} hint={isAiming ? say.aimHint : undefined}>
      {cameras.length > 0 && (
        <button type="button" class="button" onClick={() => setAiming(!isAiming)}>
          {isAiming ? say.stopAiming : say.aim}
        </button>
      )}
      <div class="rig-cameras">
        <Rows empty={say.noCameras}>
          {cameras.map((camera) => (
            <Row key={camera.name} name={camera.name} detail={camera.fault || say.rate(camera)}>
              <Tag good={!camera.fault}>{camera.fault ? say.faulty : say.works}</Tag>
              {isAiming && <Preview rig_id={rig_id} camera={camera.name} every_s={cameras.length / PICTURES_PER_S} />}
            </Row>
          ))}
        </Rows>
      </div>
    </Card>
  );
}

/** It asks for nothing while the tab is hidden. */
function Preview({ every_s, ...asked }: { rig_id: string; camera: string; every_s: number }) {
  const [url, setUrl] = useState("");
  const { value } = useLoad(
    async () => (document.hidden ? null : download("GET /api/rigs/{rig_id}/preview", asked).catch(explain)),
    (picture) => (picture instanceof Blob ? every_s : 1),
  );
  useEffect(() => {
    if (!(value instanceof Blob)) return;
    const made = URL.createObjectURL(value);
    setUrl(made);
    // Not at once, as the browser may not have read it yet.
    return () => setTimeout(() => URL.revokeObjectURL(made), 1000);
  }, [value]);
  if (typeof value === "string") return <p class="rig-preview">{value}</p>;
  return url ? <img class="rig-preview" src={url} alt={say.picture(asked.camera)} /> : <div class="rig-preview" />;
}

function Settings({ rig: { rig_id, name, paired, health }, onChange }: { rig: Api["Rig"]; onChange: () => void }) {
  const rename = (name: string) => call("PATCH /api/rigs/{rig_id}", { rig_id, name }).then(onChange);
  const renew = () => call("POST /api/rigs/{rig_id}/code", { rig_id }).then(pairing);
  const remove = async () =>
    confirm(words.rigs.confirm(name)) && call("DELETE /api/rigs/{rig_id}", { rig_id }).then(() => moveOn("#/rigs"));
  return (
    <Card title={say.settings} hint={health?.agent_version && say.version(health.agent_version)}>
      <Form secondary label={say.rename} action={({ text }) => rename(text("name")).then(() => say.renamed)}>
        <Field label={words.name} name="name" defaultValue={name} maxLength={200} autocomplete="off" />
      </Form>
      <h3>{say.pairing}</h3>
      {paired && <p class="quiet">{say.repairHint}</p>}
      <Form secondary={paired} label={words.rigs.renew} action={renew} />
      <Form secondary label={say.remove} action={remove} />
    </Card>
  );
}
