import { useState } from "preact/hooks";
import { editWords } from "../../text/edit";
import { queueWords } from "../../text/queue";
import { call, explain } from "../api";
import { usePlace } from "../place";
import { Card, Form, Warning } from "../ui";
import type { LessonProps } from "./Edit";

const words = editWords.preparing;

export function Meter({ share, text }: { share: number; text: string }) {
  return (
    <label class="field">
      {text}
      <progress value={share} />
    </label>
  );
}

export function Preparing({ lesson: { lesson_id, preparation } }: Pick<LessonProps, "lesson">) {
  const place = usePlace(() => call("GET /api/lessons/{lesson_id}/place", { lesson_id }));
  const [step, share] = [preparation?.step ?? "waiting", preparation?.share ?? 0];
  return (
    <div class="edit-single">
      <Card>
        <Meter share={share} text={words.progress(words.steps[step], share)} />
        {step === "waiting" && place > 0 && <p role="status">{queueWords.place(place)}</p>}
        <p class="quiet">{words.hint}</p>
      </Card>
    </div>
  );
}

export function ChoosePerson({ lesson: { lesson_id, people }, onChange }: LessonProps) {
  const [failure, setFailure] = useState("");
  const choose = (person: number) =>
    call("POST /api/lessons/{lesson_id}/person", { lesson_id, person }).then(onChange, (error) =>
      setFailure(explain(error)),
    );
  return (
    <Card title={words.choose} hint={words.chooseHint}>
      <div class="edit-people">
        {people.map((jpeg, person) => (
          <button key={person} type="button" onClick={() => choose(person)}>
            <img src={`data:image/jpeg;base64,${jpeg}`} alt={words.person(person + 1)} width={180} height={270} />
          </button>
        ))}
      </div>
      <Warning>{failure}</Warning>
      <Form
        label={words.cancel}
        secondary
        action={() => call("DELETE /api/lessons/{lesson_id}/draft", { lesson_id }).then(onChange)}
      />
    </Card>
  );
}
