import { rateWords } from "../../text/rate";
import { base64Of, call, download, Refusal } from "../api";
import { SaveButton } from "../classes/pieces";
import { useMe } from "../me";
import { Card, type Entries, Field, Form } from "../ui";
import type { Scheme } from "./Marking";

const said = rateWords.files;
const MAX_BYTES = 3_000_000;

export function Files({ onChanged }: { onChanged: (changes: Partial<Scheme>) => void }) {
  const me = useMe();

  async function bringIn(entries: Entries) {
    const file = entries.file("file");
    if (!file.size || file.size > MAX_BYTES)
      throw new Refusal(400, (file.size ? said.tooLarge : said.empty)(file.name));
    const fields = { file_name: file.name.slice(-200), content: await base64Of(file) };
    const imported = await call("POST /api/rating/import", fields);
    if (!imported.scheme) return [said.labels(imported), ...imported.notes].join(" ");
    onChanged(imported.scheme);
    return said.scheme(imported.scheme);
  }

  async function forget() {
    if (!confirm(said.confirmForget)) return;
    await call("DELETE /api/rating/videos");
    onChanged({ videos: [] });
    return said.forgotten;
  }

  return (
    <div class="stack">
      <Card title={said.import} hint={said.importHint}>
        <Form clears label={said.import} action={bringIn}>
          <Field label={said.file} name="file" type="file" accept=".json,.csv,.tsv,.txt,.xlsx" />
        </Form>
      </Card>
      <Card title={said.download}>
        <p class="quiet">{said.sheetHint}</p>
        <SaveButton label={said.sheet} name="ratings.xlsx" file={() => download("GET /api/rating/spreadsheet", {})} />
        <p class="quiet">{said.setHint}</p>
        <SaveButton
          label={said.set}
          name="rated-takes.zip"
          file={() => download("GET /api/rating/evaluation-set", {})}
        />
      </Card>
      {me.role === "owner" && (
        <Card>
          <Form secondary label={said.forget} action={forget}>
            <p class="quiet">{said.forgetHint}</p>
          </Form>
        </Card>
      )}
    </div>
  );
}
