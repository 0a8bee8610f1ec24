import "./avatar.css";
import { useState } from "preact/hooks";
import { Track } from "../../scene/track";
import { words } from "../../text/avatar";
import { call, explain, Refusal, upload } from "../api";
import { useLoad } from "../load";
import { Card, type Entries, Field, Form, Loaded, Page, Warning } from "../ui";
import { Preview } from "./Preview";
import { wearAvatar } from "./wardrobe";

async function loadAvatar() {
  const avatar = await call("GET /api/avatar");
  const failure = await wearAvatar(avatar).catch((error) =>
    error instanceof Refusal ? explain(error) : words.undrawable,
  );
  return { ...avatar, failure: failure ?? "" };
}

export default function AvatarPage() {
  const load = useLoad(loadAvatar);
  const sample = useLoad(() =>
    call("GET /api/sample-stage").then(async (stage) => ({
      start_s: stage.start_s,
      track: await Track.ofLesson(stage),
    })),
  );
  const [sent, setSent] = useState<number>();

  async function send({ file }: Entries) {
    setSent(0);
    await upload("PUT /api/avatar/upload", {}, file("model"), setSent).finally(() => setSent(undefined));
    await call("POST /api/avatar", { file_name: file("model").name });
    load.again();
    return words.done;
  }

  return (
    <Page title={words.title} lead={words.lead}>
      <Loaded load={load}>
        {({ avatar_id, file_name, triangles, failure }) => (
          <div class="avatar-page">
            <Loaded load={sample}>{(shown) => <Preview {...shown} avatar_id={avatar_id} />}</Loaded>
            <div class="avatar-forms">
              <Card title={words.inUse}>
                <p>{avatar_id ? words.own(file_name, triangles) : words.standard}</p>
                <Warning>{failure}</Warning>
                {avatar_id && (
                  <Form secondary label={words.remove} action={() => call("DELETE /api/avatar").then(load.again)} />
                )}
              </Card>
              <Card title={words.upload} hint={words.uploadHint}>
                <Form label={words.send} action={send} clears>
                  <Field label={words.file} hint={words.fileHint} name="model" type="file" />
                  {sent !== undefined && (
                    <label class="field">
                      {words.sending(sent)}
                      <progress value={sent} />
                    </label>
                  )}
                </Form>
              </Card>
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
