/** The owner's pages. */

import "./studio.css";
import { words } from "../../text/app";
import { peopleWords } from "../../text/people";
import { studioWords } from "../../text/studio";
import { type Api, call, signInChanged } from "../api";
import type { AreaProps } from "../areas";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Erase, Export } from "../people/Data";
import { Card, type Entries, Field, Form, Loaded, Missing, Page, Tabs, Warning } from "../ui";
import { AuditLog } from "./Audit";
import { MemberPicker } from "./Find";

const say = studioWords.studio;

export default function Studio({ path: [tab = "", member_id] }: AreaProps) {
  if (!Object.hasOwn(say.tabs, tab)) return <Missing />;
  const tabs = Object.entries(say.tabs).map(([each, name]): [string, string] => [
    each === tab ? location.hash : `#/studio${each && `/${each}`}`,
    name,
  ]);
  return (
    <Page title={words.sections.studio}>
      <Tabs label={say.tabsLabel} tabs={tabs} />
      {tab === "audit" ? (
        <AuditLog member_id={member_id} />
      ) : (
        <div class="columns">
          {tab ? <Data /> : <Settings />}
          {!tab && <Usage />}
        </div>
      )}
    </Page>
  );
}

function Settings() {
  const load = useLoad(() => call("GET /api/studio"));

  async function save(before: Api["Studio"], { text }: Entries) {
    const [retention_days, video_days] = [Number(text("takes")), Number(text("videos"))];
    const takes = retention_days < before.retention_days && retention_days;
    const videos = video_days < before.video_days && video_days;
    if ((takes !== false || videos !== false) && !confirm(say.confirmShorter(takes, videos))) return;
    const after = await call("PATCH /api/studio", { name: text("name"), retention_days, video_days });
    // The name is also at the top of every page.
    (after.name === before.name ? load.again : signInChanged)();
    return studioWords.saved;
  }

  const days = { type: "number", max: 3650 } as const;
  return (
    <Card title={say.settings}>
      <Loaded load={load}>
        {(studio) => (
          <Form label={studioWords.save} action={(entries) => save(studio, entries)}>
            <Field label={words.studios.name} name="name" maxLength={200} defaultValue={studio.name} />
            <Field {...say.takeDays} {...days} min={1} name="takes" defaultValue={`${studio.retention_days}`} />
            <Field {...say.videoDays} {...days} min={0} name="videos" defaultValue={`${studio.video_days}`} />
          </Form>
        )}
      </Loaded>
    </Card>
  );
}

function Usage() {
  const load = useLoad(() => call("GET /api/studio/usage"));
  return (
    <Card title={say.plan} hint={say.planHint}>
      <Loaded load={load}>
        {(usage) => (
          <>
            <Warning>{usage.warnings.join(" ")}</Warning>
            {(["seats", "rigs", "storage_mb"] as const).map((limit) => (
              <label key={limit} class="studio-usage">
                <strong>{say.limits[limit]}</strong>
                {say.used(usage[limit], usage.plan?.[limit] ?? 0)}
                <progress value={usage[limit]} max={usage.plan?.[limit] || 1} />
              </label>
            ))}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Data() {
  const { studio_name: name } = useMe();
  const open = async ({ member_id }: Api["Member"]) => location.assign(`#/members/${member_id}`);
  return (
    <>
      <Card title={say.everything} hint={peopleWords.data.hint}>
        <Export />
        <Erase name={name} what={say.eraseWhat} start={() => call("POST /api/studio/erasure", { name })} />
      </Card>
      <Card title={say.oneMember} hint={say.oneMemberHint}>
        <MemberPicker label={studioWords.members.search} pick={open} />
      </Card>
    </>
  );
}
