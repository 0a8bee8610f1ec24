import { useState } from "preact/hooks";
import { togetherWords } from "../../text/together";
import { type Api, call, Refusal } from "../api";
import { useLoad } from "../load";
import { Card, Choice, type Entries, Field, Form, Loaded } from "../ui";
import { RigPlan } from "./RigPlan";
import { LeaderChoice, loadDancers, type RehearsalProps } from "./shared";

const words = togetherWords.match;

type Member = Api["Member"];

export function Matching(props: RehearsalProps) {
  const load = useLoad(() => Promise.all([loadDancers(), call("GET /api/studio")]));
  return (
    <Loaded load={load}>
      {([members, { video_days }]) => <Matches {...props} members={members} video_days={video_days} />}
    </Loaded>
  );
}

function Matches({
  rehearsal,
  onChange,
  members,
  video_days,
}: RehearsalProps & { members: Member[]; video_days: number }) {
  const { rehearsal_id, tracks, source } = rehearsal;
  const [byTrack, setByTrack] = useState<Record<number, string>>({});
  const [keepsVideo, setKeepsVideo] = useState(false);
  const matches = tracks
    .map(({ number }) => ({ track: number, dancer_id: byTrack[number] ?? "" }))
    .filter((each) => each.dancer_id);
  const dancers = members.filter((member) => matches.some((each) => each.dancer_id === member.member_id));
  const unmatched = tracks.length - matches.length;
  const barrier = videoBarrier(rehearsal, dancers, unmatched, video_days);
  const keep_video = source === "video" && !barrier && keepsVideo;
  const places_m = tracks.map(({ x_m, z_m }) => (x_m === null || z_m === null ? null : [x_m, z_m]));

  async function match({ text }: Entries) {
    if (dancers.length < 2) throw new Refusal(400, words.chooseTwo);
    const fields = { rehearsal_id, matches, keep_video, leader_id: text("leader") };
    await call("POST /api/rehearsals/{rehearsal_id}/match", fields);
    onChange();
  }

  return (
    <div class="together-split">
      <Card title={words.title} hint={words.hint}>
        {places_m.some(Boolean) && (
          <div>
            <RigPlan rig_id={rehearsal.rig_id} places_m={places_m} />
            <small>{words.plan}</small>
          </div>
        )}
        <ul class="together-tracks">
          {tracks.map((track) => (
            <li key={track.number}>
              {track.jpeg && <img src={`data:image/jpeg;base64,${track.jpeg}`} alt={words.picture(track.number)} />}
              <Choice
                label={words.person(track.number)}
                options={[["", words.nobody], ...members.map(optionOf)]}
                value={byTrack[track.number] ?? ""}
                onChange={(event) => setByTrack({ ...byTrack, [track.number]: event.currentTarget.value })}
              />
              <small>{track.label}</small>
              <small>{words.seen(track)}</small>
            </li>
          ))}
        </ul>
      </Card>
      <Card title={words.kept} hint={words.expires(rehearsal.expires_at)}>
        <ul class="together-kept" aria-live="polite">
          <li>{words.takes(dancers.map((each) => each.name))}</li>
          {unmatched > 0 && <li>{words.deleted(unmatched)}</li>}
          {source === "video" && (
            <li>{keep_video ? words.videoKept(video_days) : words.videoGoes(barrier ?? words.why.unticked)}</li>
          )}
        </ul>
        <Form label={words.confirm} action={match}>
          {source === "video" && !barrier && (
            <Field
              label={words.keepVideo}
              hint={words.keepVideoHint}
              type="checkbox"
              checked={keepsVideo}
              onChange={(event) => setKeepsVideo(event.currentTarget.checked)}
            />
          )}
          <LeaderChoice dancers={dancers.map(optionOf)} />
        </Form>
      </Card>
    </div>
  );
}

function optionOf({ member_id, name, consent }: Member): [string, string, boolean] {
  return consent?.recording ? [member_id, name, false] : [member_id, words.barred(name), true];
}

/** Why the service will not keep the video, whatever the teacher ticks. */
function videoBarrier({ bystanders }: Api["Rehearsal"], dancers: Member[], unmatched: number, video_days: number) {
  const refusing = dancers.filter((each) => !each.consent?.keeping_video).map((each) => each.name);
  if (!video_days) return words.why.studio;
  if (bystanders) return words.why.bystanders;
  if (refusing.length) return words.why.consent(refusing);
  return unmatched ? words.why.unmatched : undefined;
}
