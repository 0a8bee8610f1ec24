/** What the pages of a rehearsal share. */

import type { ComponentProps } from "preact";
import { useState } from "preact/hooks";
import type { Video } from "../../group/Footage";
import type { GroupPayload } from "../../group/payload";
import { words as common } from "../../text/app";
import { togetherWords as words } from "../../text/together";
import { type Api, call, pages } from "../api";
import { wearStudioAvatar } from "../avatar/wardrobe";
import { Choice, Field } from "../ui";

export const BACK = { href: "#/together", label: common.sections.together };

export interface RehearsalProps {
  rehearsal: Api["Rehearsal"];
  /** Has the rehearsal loaded again. */
  onChange: () => void;
}

/** Everyone who dances, by name. */
export async function loadDancers(): Promise<Api["Member"][]> {
  const members = (await pages("GET /api/members")).flatMap((page) => page.members);
  return members.filter((each) => each.role !== "guardian").toSorted((a, b) => a.name.localeCompare(b.name));
}

export async function loadReplay(rehearsal_id: string): Promise<{ payload: GroupPayload; video?: Video }> {
  const [reply] = await Promise.all([
    call("GET /api/rehearsals/{rehearsal_id}/replay", { rehearsal_id }),
    wearStudioAvatar(),
  ]);
  const payload = reply.payload as unknown as GroupPayload & { video_offset_s: number | null };
  if (payload.video_offset_s === null) return { payload };
  return { payload, video: { source: `/api/rehearsals/${rehearsal_id}/video`, start_s: -payload.video_offset_s } };
}

interface LeaderProps {
  dancers: ComponentProps<typeof Choice>["options"];
  /** Takes that were danced apart always have a leader: one of the dancers, or else the lesson's teacher. */
  isApart?: boolean;
  leader_id?: string;
}

export function LeaderChoice({ dancers, isApart, leader_id = "" }: LeaderProps) {
  const [chosen_id, choose] = useState(leader_id);
  return (
    <Choice
      label={words.leader}
      hint={isApart ? undefined : dancers.length === 2 ? words.leaderOfTwoHint : words.leaderHint}
      name="leader"
      options={[["", isApart ? words.teacherLeads : words.noLeader], ...dancers]}
      value={dancers.some(([id]) => id === chosen_id) ? chosen_id : ""}
      onChange={(event) => choose(event.currentTarget.value)}
    />
  );
}

export function TempoField(props: { hint?: string; defaultValue?: number }) {
  return (
    <Field label={words.add.bpm} name="bpm" type="number" min={40} max={300} step="any" required={false} {...props} />
  );
}

export function TitleField(props: { hint?: string; defaultValue?: string }) {
  return <Field label={words.add.title} name="title" maxLength={200} required={false} autocomplete="off" {...props} />;
}
