import "./rate.css";
import { rateWords } from "../../text/rate";
import { call } from "../api";
import type { AreaProps } from "../areas";
import { useLoad } from "../load";
import { Loaded, Missing, Page, Tabs } from "../ui";
import { Agreement } from "./Agreement";
import { useOutbox } from "./outbox";
import { Setup } from "./Setup";
import { Takes } from "./Takes";
import { Videos } from "./Videos";

const PAGES = new Map(Object.entries({ "": Takes, videos: Videos, agreement: Agreement, setup: Setup }));

export default function Rate({ path: [tab = ""] }: AreaProps) {
  const load = useLoad(() => call("GET /api/rating/scheme"));
  // Whichever tab is opened, what an earlier visit could not send goes now.
  useOutbox();
  const Shown = PAGES.get(tab);
  if (!Shown) return <Missing />;
  const tabs = Object.entries(rateWords.tabs).map(([to, name]): [string, string] => [`#/rate${to && `/${to}`}`, name]);
  return (
    <Page title={rateWords.title}>
      <Tabs label={rateWords.title} tabs={tabs} />
      <Loaded load={load}>{(scheme) => <Shown scheme={scheme} />}</Loaded>
    </Page>
  );
}
