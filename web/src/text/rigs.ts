/** The words of one rig's page. A rig's alerts, guidance and verdict come with them. */

import type { Api } from "../app/api";
import { several, words } from "./app";

const DAY_MS = 86_400_000;

function age(time: string | null): string {
  const days = Math.floor((Date.now() - Date.parse(time ?? "")) / DAY_MS);
  return days < 1 ? "less than a day ago" : `${several(days, "day")} ago`;
}

export const rigWords = {
  lastSeen: (time: string | null) => (time ? `Last heard from ${words.moment(time)}.` : ""),
  summary: ({ cameras, calibration_version, simulated, alerts }: Api["RigHealth"]) =>
    words.list(
      simulated
        ? "Simulated"
        : `${cameras.filter((each) => !each.fault).length} of ${several(cameras.length, "camera")} working`,
      !simulated && !calibration_version && "Not calibrated",
      ...alerts,
    ),
  pairing: "Pairing",
  pairingHint: "This page shows the rig as online as soon as its computer connects.",
  repairHint: "For a new computer. Using the command disconnects the old one.",
  settings: "Name and computer",
  remove: "Remove the rig",
  rename: "Rename",
  renamed: "Renamed.",
  version: (version: string) => `Its computer runs Eightcount ${version}.`,
  recording: (takes: number) => `Recording ${several(takes, "take")}.`,
  unsent: "Some recordings are waiting to be sent.",

  cameras: "Cameras",
  noCameras: "The rig sees no camera. Plug two or more into its computer, and start it again.",
  simulated: "This rig is simulated. It has no cameras to aim or calibrate, and its dancers are synthetic.",
  works: "Working",
  faulty: "Not working",
  rate: ({ frames_per_s }: Api["CameraHealth"]) => `${Math.round(frames_per_s)} frames a second`,
  aim: "Aim the cameras",
  stopAiming: "Close the preview",
  aimHint:
    "Each camera should show a dancer from raised hands to feet, with no mirror or window. Pictures leave the rig only while this is open, and are never stored.",
  picture: (camera: string) => `What ${camera} sees now`,

  calibration: "Calibration",
  never: "Not calibrated yet. Nobody can dance on this rig until it is.",
  age: (time: string | null) => `Calibrated ${age(time)}, on ${words.day(time)}.`,
  again: "Calibrate again whenever a camera moves",
  how: "With nobody else in view, walk to each corner of the floor and back. Turn right round, and swing your arms wide. It takes 15 to 40 seconds.",
  height: { label: "Your height in centimetres", hint: "With shoes. 5 ft 6 in is 168 cm." },
  start: "Start the walk",
  headset: "Calibrate with a headset",
  needsOnline: "The rig has to be online to be calibrated.",
  stepIn: "Step onto the floor.",
  solving: "You can stop. Working out where the cameras are…",
  lost: "The rig has gone offline. Check its computer.",
  solved: "Calibrated",
  refused: "That walk did not work",
  close: "Back to the rig",
  plan: (cameras: { name: string; distance_m: number; height_m: number }[]) =>
    `The floor from above. ${cameras.map((each) => `${each.name} is ${each.distance_m.toFixed(1)} m from the middle and ${each.height_m.toFixed(1)} m high.`).join(" ")}`,
  planHint: "From above. Each square is a metre, and the cross is the middle of the floor.",
  place: (name: string, height_m: number) => `${name}, ${height_m.toFixed(1)} m high`,
};
