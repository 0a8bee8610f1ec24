import { useState } from "preact/hooks";
import { CRITERIA } from "../../payload";
import { text } from "../../text";
import { rateWords } from "../../text/rate";
import { call } from "../api";
import { Card, Form } from "../ui";
import { Files } from "./Files";
import type { Scheme } from "./Marking";

const said = rateWords.setup;

interface Column<Item> {
  field: keyof Item & string;
  label: string;
  kind: "name" | "caption" | "number" | "criterion";
}

export function Setup({ scheme }: { scheme: Scheme }) {
  const [draft, setDraft] = useState(scheme);
  const change = (part: Partial<Scheme>) => setDraft({ ...draft, ...part });

  async function save() {
    const criteria = draft.criteria.map(({ name, counts_as }) => ({ name, counts_as }));
    setDraft(await call("PUT /api/rating/scheme", { ...draft, criteria }));
    return said.saved;
  }

  const end_s = draft.chapters.at(-1)?.end_s ?? 0;
  return (
    <div class="columns">
      <Card title={said.title} hint={said.hint}>
        <Form label={rateWords.save} action={save}>
          <List
            title={said.criteria}
            hint={said.criteriaHint}
            add={said.addCriterion}
            columns={[
              { field: "name", label: said.name, kind: "name" },
              { field: "counts_as", label: said.countsAs, kind: "criterion" },
            ]}
            items={draft.criteria}
            fewest={1}
            fresh={{ name: "", counts_as: "", key: "" }}
            onChange={(criteria) => change({ criteria })}
          />
          <List
            title={said.options}
            hint={said.optionsHint}
            add={said.addOption}
            columns={[
              { field: "value", label: said.value, kind: "number" },
              { field: "caption", label: said.caption, kind: "caption" },
            ]}
            items={draft.options}
            fewest={2}
            fresh={{ value: (draft.options.at(-1)?.value ?? 0) + 1, caption: "" }}
            onChange={(options) => change({ options })}
          />
          <List
            title={said.chapters}
            hint={said.chaptersHint}
            add={said.addChapter}
            columns={[
              { field: "name", label: said.name, kind: "name" },
              { field: "start_s", label: said.start, kind: "number" },
              { field: "end_s", label: said.end, kind: "number" },
            ]}
            items={draft.chapters}
            fewest={0}
            fresh={{ name: `${draft.chapters.length + 1}`, start_s: end_s, end_s: end_s + 4 }}
            onChange={(chapters) => change({ chapters })}
          />
        </Form>
      </Card>
      <Files onChanged={change} />
    </div>
  );
}

interface ListProps<Item> {
  title: string;
  hint: string;
  add: string;
  columns: Column<Item>[];
  items: Item[];
  fewest: number;
  fresh: Item;
  onChange: (items: Item[]) => void;
}

function List<Item>({ title, hint, add, columns, items, fewest, fresh, onChange }: ListProps<Item>) {
  return (
    <fieldset class="rate-list" aria-label={title}>
      <h3>{title}</h3>
      <p class="quiet">{hint}</p>
      {items.length > 0 && (
        <div class="rate-entry quiet" aria-hidden="true">
          {columns.map(({ label, kind }) => (
            <span key={label} class={`rate-${kind}`}>
              {label}
            </span>
          ))}
          <span class="rate-remove" />
        </div>
      )}
      {items.map((item, index) => (
        <div key={index} class="rate-entry field">
          {columns.map(({ field, label, kind }) => (
            <Entry
              key={field}
              label={said.cell(title, index + 1, label)}
              kind={kind}
              value={item[field] as string | number}
              onChange={(value) => onChange(items.with(index, { ...item, [field]: value }))}
            />
          ))}
          <button
            type="button"
            class="rate-remove"
            aria-label={said.cell(title, index + 1, rateWords.remove)}
            aria-disabled={items.length <= fewest}
            onClick={() => items.length > fewest && onChange(items.toSpliced(index, 1))}
          >
            ×
          </button>
        </div>
      ))}
      <button type="button" class="link" onClick={() => onChange([...items, fresh])}>
        {add}
      </button>
    </fieldset>
  );
}

type EntryProps = Omit<Column<object>, "field"> & { value: string | number; onChange: (to: string | number) => void };

function Entry({ label, kind, value, onChange }: EntryProps) {
  const common = { class: `rate-${kind}`, "aria-label": label, value };
  if (kind === "criterion") {
    return (
      <select {...common} onChange={(event) => onChange(event.currentTarget.value)}>
        <option value="">{said.own}</option>
        {CRITERIA.map((each) => (
          <option key={each} value={each}>
            {text.criteria[each].name}
          </option>
        ))}
      </select>
    );
  }
  if (kind === "number") {
    // Not as it is typed, which would rewrite a half-typed "9." as "9".
    const take = ({ valueAsNumber }: HTMLInputElement) => Number.isNaN(valueAsNumber) || onChange(valueAsNumber);
    return <input {...common} type="number" min={0} step="any" required onChange={(it) => take(it.currentTarget)} />;
  }
  const limits = kind === "name" ? { required: true, maxLength: 60 } : { maxLength: 100 };
  return <input {...common} {...limits} onInput={(event) => onChange(event.currentTarget.value)} />;
}
