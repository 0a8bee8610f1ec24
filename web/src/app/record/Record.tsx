import "./record.css";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Icon } from "../../Icon";
import { usePreference } from "../../preferences";
import { usePlayer } from "../../replay/player";
import { words as appWords } from "../../text/app";
import { danceWords } from "../../text/dance";
import { lessonWords } from "../../text/lesson";
import { recordWords as words } from "../../text/record";
import { moveOn } from "../address";
import { call } from "../api";
import type { AreaProps } from "../areas";
import { wearStudioAvatar } from "../avatar/wardrobe";
import { AudioDelay } from "../dance/AudioDelay";
import { showsVideo } from "../dance/choices";
import { loadMaterial, type Material } from "../dance/material";
import { LessonPlayer } from "../dance/player";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Field, Loaded, Page, Row, Rows, Warning } from "../ui";
import { Floor } from "./Floor";
import { findKept, forget, keep, type Recording, type Whose } from "./kept";
import { Shoot, TIMER_S } from "./shoot";
import { type Made, Watch } from "./Watch";

async function loadAll(whose: Whose) {
  const [material, dancer, kept] = await Promise.all([
    loadMaterial(whose.lesson_id),
    call("GET /api/members/{member_id}", { member_id: whose.dancer_id }),
    findKept(whose),
    wearStudioAvatar(),
  ]);
  if (!dancer.consent?.recording) await forget(whose);
  return { material, dancer, kept };
}

export default function Record({ path: [lesson_id = "", dancer_id] }: AreaProps) {
  const me = useMe();
  if (dancer_id || me.dances) return <RecordPage lesson_id={lesson_id} dancer_id={dancer_id} />;
  return (
    <Page narrow title={appWords.dancers.title}>
      <Card>
        <Rows empty={appWords.family.none}>
          {me.children.map(({ member_id, name }) => (
            <Row key={member_id} name={name} href={`#/record/${lesson_id}/${member_id}`} />
          ))}
        </Rows>
      </Card>
    </Page>
  );
}

function RecordPage({ lesson_id, dancer_id }: { lesson_id: string; dancer_id?: string }) {
  const me = useMe();
  const whose = { lesson_id, dancer_id: dancer_id || me.member_id };
  const back = { href: `#/lessons/${lesson_id}${dancer_id ? `/${dancer_id}` : ""}`, label: words.back };
  const load = useLoad(() => loadAll(whose));
  return (
    <Loaded load={load}>
      {({ material, dancer, kept }) => (
        <Page
          title={material.lesson.title}
          lead={words.lead(dancer.member_id === me.member_id ? "" : dancer.name)}
          back={back}
        >
          {dancer.consent?.recording ? (
            <Booth whose={whose} material={material} kept={kept} onDiscarded={() => moveOn(back.href)} />
          ) : (
            <Warning>{lessonWords.noConsent(dancer.minor)}</Warning>
          )}
        </Page>
      )}
    </Loaded>
  );
}

interface BoothProps {
  whose: Whose;
  material: Material;
  kept: Recording | null;
  onDiscarded: () => void;
}

function Booth({ whose, material, kept, onDiscarded }: BoothProps) {
  const isShared = useMe().kind === "screen";
  const [made, setMade] = useState<Made | null>(kept && { recording: kept, isKept: true });
  const view = useRef<HTMLVideoElement>(null);
  const shoot = useMemo(
    () =>
      new Shoot(new LessonPlayer(material.lesson, material.music), whose.dancer_id, async (recording, cause) =>
        setMade({ recording, cause, isKept: !isShared && (await keep(whose, recording)) }),
      ),
    [material],
  );
  useEffect(() => () => void shoot.dispose(), [shoot]);
  const onDropped = (recordsAgain: boolean) => (recordsAgain ? setMade(null) : onDiscarded());
  return made ? (
    <Watch {...made} lesson={material.lesson} dancer_id={whose.dancer_id} onDropped={onDropped} />
  ) : (
    <>
      <SetUp shoot={shoot} start={(usesTimer) => view.current && shoot.start(view.current, usesTimer)} />
      <Floor shoot={shoot} teacher={material.teacher} view={view} />
    </>
  );
}

function SetUp({ shoot, start }: { shoot: Shoot; start: (usesTimer: boolean) => void }) {
  const failure = usePlayer(shoot.player, () => shoot.failure);
  const [hasVideo, setVideo] = usePreference(showsVideo);
  return (
    <div class="columns">
      <Card>
        <ol class="record-steps">
          {words.steps.map((step) => (
            <li key={step}>{step}</li>
          ))}
        </ol>
        <Warning>{failure}</Warning>
        <div class="buttons">
          <button type="button" class="button primary" onClick={() => start(false)}>
            <Icon name="play" />
            {words.handsFree}
          </button>
          <button type="button" class="button" onClick={() => start(true)}>
            {words.timer(TIMER_S)}
          </button>
        </div>
        {shoot.player.lesson.videos.length > 0 && (
          <Field type="checkbox" label={words.showsVideo} checked={hasVideo} onChange={() => setVideo(!hasVideo)} />
        )}
        <details>
          <summary>{danceWords.delay.title}</summary>
          <AudioDelay />
        </details>
      </Card>
      <Card title={words.whoSees}>
        <p>{words.privacy}</p>
        <p>{words.stills}</p>
      </Card>
    </div>
  );
}
