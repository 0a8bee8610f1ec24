import { render } from "preact";
import "./theme.css";
import "./report.css";
import { Brand } from "./Icon";
import type { Payload } from "./payload";
import { ReviewScreen } from "./review/ReviewScreen";
import { text } from "./text";

function Report({ payload }: { payload: Payload }) {
  return (
    <div class="report">
      <header>
        <div>
          <Brand />
          <h1>{text.title}</h1>
        </div>
        <dl class="names">
          <dt>{text.student}</dt>
          <dd>{payload.student_name}</dd>
          <dt>{text.teacher}</dt>
          <dd>{payload.teacher_name}</dd>
        </dl>
      </header>
      <main>
        <ReviewScreen payload={payload} />
      </main>
      <footer>
        <p>{payload.replay && text.details.privacy}</p>
        <p>{text.details.version(payload.review.scorer_version)}</p>
      </footer>
    </div>
  );
}

const payload: Payload = JSON.parse(document.getElementById("payload")?.textContent ?? "");
document.title = text.pageTitle(payload.student_name);
render(<Report payload={payload} />, document.body.appendChild(document.createElement("div")));
