/** The operator's view of rigs and parked work, and what staff are told of a camera's fault. */

import type { Api } from "../app/api";
import { several, words } from "./app";

export const fleetWords = {
  rigs: "All rigs",
  noRigs: "No studio has paired a rig yet.",
  rigsHint: "A rig that is off is normal. A camera's fault goes to its studio.",
  rig: (rig: Api["FleetRig"]) =>
    words.list(
      `Rig ${rig.rig_id.slice(0, 8)}`,
      rig.agent_version && `Version ${rig.agent_version}`,
      rig.simulated ? "Simulated" : rig.cameras > 0 && several(rig.cameras, "camera"),
      rig.cameras > 0 && !rig.simulated && !rig.calibration_version && "Not calibrated",
      rig.alerts > 0 && several(rig.alerts, "warning"),
      rig.spooled_chunks > 0 && `${several(rig.spooled_chunks, "chunk")} to send`,
      !rig.online && rig.last_seen_at && `Last heard ${words.moment(rig.last_seen_at)}`,
    ),
  state: ({ online, faulty_cameras }: Api["FleetRig"]) =>
    online ? (faulty_cameras ? several(faulty_cameras, "camera fault") : "Online") : "Offline",

  parked: "Parked work",
  parkedHint: "Takes and lessons that kept failing. Mend the cause, then try them again.",
  noneParked: "Nothing is parked.",
  message: ({ subject, error, parked_at }: Api["ParkedMessage"]) =>
    words.list(error, words.moment(parked_at), `Id ${subject.split(".").at(-1)?.slice(0, 8)}`),
  replay: (total: number) => (total === 1 ? "Try it again" : `Try all ${total} again`),

  fault: (rigs: Api["Rig"][]) => `A camera is not working on ${rigs.map((rig) => rig.name).join(", ")}.`,
  seeTo: "See what to do",
};
