import { useState } from "preact/hooks";
import { text } from "../../text";
import { words as common } from "../../text/app";
import { togetherWords } from "../../text/together";
import { moveOn } from "../address";
import { type Api, call, pages, Refusal } from "../api";
import { loadLessons } from "../lessons/Lessons";
import { useLoad } from "../load";
import { Card, Choice, type Entries, Field, Form, Loaded, Page } from "../ui";
import { BACK, LeaderChoice, loadDancers, TempoField, TitleField } from "./shared";

const words = togetherWords.add;

type Source = Api["RehearsalSource"];

export function NewRehearsal() {
  const load = useLoad(async () => (await loadLessons()).filter((lesson) => lesson.version));
  return (
    <Page title={togetherWords.list.add} back={BACK}>
      <div class="together-single">
        <Card>
          <Loaded load={load}>{(lessons) => <Details lessons={lessons} />}</Loaded>
        </Card>
      </div>
    </Page>
  );
}

function Details({ lessons }: { lessons: Api["Lesson"][] }) {
  const [source, setSource] = useState<Source>("video");
  const [chosen_id, choose] = useState("");
  const isApart = source === "takes";
  const lesson_id = chosen_id || (isApart && lessons[0]?.lesson_id) || "";
  const options = lessons.map((each): [string, string] => [each.lesson_id, each.title]);

  async function create({ text, all }: Entries) {
    const take_ids = all("take").map(String);
    if (isApart && take_ids.length < 2) throw new Refusal(400, words.chooseTwo);
    const from = isApart
      ? { take_ids, leader_id: text("leader") }
      : { lesson_id, bpm: Number(text("bpm")) || undefined };
    const made = await call("POST /api/rehearsals", { source, title: text("title").trim(), ...from });
    moveOn(`#/together/${made.rehearsal_id}`);
  }

  return (
    <Form label={isApart ? words.compare : words.next} action={create}>
      <fieldset class="together-ways">
        <legend>{words.how}</legend>
        {Object.entries(togetherWords.sources).map(([each, { name, hint }]) => (
          <label key={each}>
            <input type="radio" name="source" checked={each === source} onChange={() => setSource(each as Source)} />
            <span>
              {name} <small>{hint}</small>
            </span>
          </label>
        ))}
      </fieldset>
      <TitleField hint={words.titleHint} />
      <Choice
        label={words.lesson}
        hint={isApart ? undefined : words.lessonHint}
        options={isApart ? options : [["", words.noLesson], ...options]}
        value={lesson_id}
        onChange={(event) => choose(event.currentTarget.value)}
      />
      {isApart && (lesson_id ? <Takes key={lesson_id} lesson_id={lesson_id} /> : <p>{words.noLessons}</p>)}
      {!isApart && !lesson_id && <TempoField hint={source === "video" ? words.bpmOfVideo : words.bpmHint} />}
    </Form>
  );
}

/** Each dancer's reviewed takes: the whole ones first, and then the newest. */
async function loadTakes(lesson_id: string) {
  const [dancers, found] = await Promise.all([loadDancers(), pages("GET /api/takes", { lesson_id })]);
  const takes = found.flatMap((page) => page.takes).filter((take) => take.overall !== null);
  takes.sort((a, b) => Number(b.whole) - Number(a.whole));
  return dancers
    .map((dancer) => ({ ...dancer, takes: takes.filter((take) => take.dancer_id === dancer.member_id) }))
    .filter((dancer) => dancer.takes.length);
}

function Takes({ lesson_id }: { lesson_id: string }) {
  const load = useLoad(() => loadTakes(lesson_id));
  const [ticked, setTicked] = useState<Record<string, boolean>>({});
  const describe = (take: Api["Take"]) =>
    common.list(common.moment(take.started_at), common.takes.describe(take), text.score(take.overall));
  return (
    <Loaded load={load}>
      {(dancers) =>
        dancers.length < 2 ? (
          <p>{words.tooFewTakes}</p>
        ) : (
          <>
            <p class="quiet">{words.takesHint}</p>
            {dancers.map(({ member_id, name, takes }) => (
              <div key={member_id} class="together-take">
                <Field
                  label={name}
                  type="checkbox"
                  onChange={(event) => setTicked({ ...ticked, [member_id]: event.currentTarget.checked })}
                />
                {ticked[member_id] && (
                  <Choice
                    label={words.takeOf(name)}
                    name="take"
                    options={takes.map((take) => [take.take_id, describe(take)])}
                  />
                )}
              </div>
            ))}
            <LeaderChoice
              isApart
              dancers={dancers.filter((each) => ticked[each.member_id]).map((each) => [each.member_id, each.name])}
            />
          </>
        )
      }
    </Loaded>
  );
}
