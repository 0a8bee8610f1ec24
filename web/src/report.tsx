import { type ComponentChildren, render } from "preact";
import "./theme.css";
import "./report.css";
import { GroupReview } from "./group/GroupReview";
import type { GroupPayload } from "./group/payload";
import { Brand } from "./Icon";
import { decodeBase64, type Payload } from "./payload";
import { ReviewScreen } from "./review/ReviewScreen";
import { text } from "./text";
import { groupWords } from "./text/group";

interface Props {
  title: string;
  names: [role: string, name: string][];
  privacy: string | null;
  version: string;
  children: ComponentChildren;
}

function Report({ title, names, privacy, version, children }: Props) {
  return (
    <div class="report">
      <header>
        <div>
          <Brand />
          <h1>{title}</h1>
        </div>
        <dl class="names">
          {names.flatMap(([role, name]) => [<dt key={role}>{role}</dt>, <dd key={`${role}:`}>{name}</dd>])}
        </dl>
      </header>
      <main>{children}</main>
      <footer>
        <p>{privacy}</p>
        <p>{text.details.version(version)}</p>
      </footer>
    </div>
  );
}

function ofTake(payload: Payload) {
  document.title = text.pageTitle(payload.student_name);
  return (
    <Report
      title={text.title}
      names={[
        [text.student, payload.student_name],
        [text.teacher, payload.teacher_name],
      ]}
      privacy={payload.replay && text.details.privacy}
      version={payload.review.scorer_version}
    >
      <ReviewScreen payload={payload} />
    </Report>
  );
}

function ofGroup(payload: GroupPayload) {
  const { title, replay, synchrony } = payload;
  const held = replay?.video;
  const video = held ? { ...held, source: URL.createObjectURL(decodeBase64(held.base64, held.type)) } : undefined;
  document.title = groupWords.pageTitle(title);
  return (
    <Report
      title={groupWords.title}
      names={title ? [[groupWords.rehearsal, title]] : []}
      privacy={replay && (video ? groupWords.privacyOfVideo : groupWords.privacy)}
      version={synchrony.version}
    >
      <GroupReview payload={payload} video={video} />
    </Report>
  );
}

const payload: Payload | GroupPayload = JSON.parse(document.getElementById("payload")?.textContent ?? "");
const page = "synchrony" in payload ? ofGroup(payload) : ofTake(payload);
render(page, document.body.appendChild(document.createElement("div")));
