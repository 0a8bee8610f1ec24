import type { FunctionComponent } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Brand } from "../Icon";
import { words } from "../text/app";
import { fleetWords } from "../text/fleet";
import { type Address, useAddress } from "./address";
import { call, signIn } from "./api";
import { AREAS, type Area, type AreaProps } from "./areas";
import { LessonPage } from "./lessons/Lesson";
import { Lessons } from "./lessons/Lessons";
import { TakePage } from "./lessons/Take";
import { onDemand, useLoad } from "./load";
import { loadMe, type Me, MeContext } from "./me";
import { Account } from "./people/Account";
import { Dancers, Family, FinishButton } from "./people/Dancers";
import { LinkPage } from "./people/Links";
import { DeviceSignIn, Forgot, SignIn } from "./people/SignIn";
import { Loaded, Missing, Warning } from "./ui";

export function App() {
  const address = useAddress();
  const [signIns, setSignIns] = useState(0);
  useEffect(() => signIn.addEventListener("change", () => setSignIns((count) => count + 1)), []);
  // Keyed, so that nothing of one person's stays on the screen for the next.
  return address.link ? (
    <>
      <Masthead />
      <main key={address.link.token}>
        <LinkPage {...address.link} />
      </main>
    </>
  ) : (
    <Session key={signIns} path={address.path} />
  );
}

function Session({ path }: Address) {
  // A shared screen forgets its dancer after a while.
  const load = useLoad(loadMe, (me) => me?.kind === "screen" && 60);
  const me = load.value ?? null;
  const section = path[0] || (me && sectionsOf(me)[0]) || "";
  return (
    <MeContext.Provider value={me}>
      <Masthead me={me} section={section} />
      <main key={[me?.member_id, ...path].join("/")}>
        {me?.suspended && <Warning>{words.suspended}</Warning>}
        {me?.role === "owner" && ["lessons", "members", "rigs"].includes(section) && !path[1] && <PlanWarnings />}
        {me?.teaches && ["lessons", "classes"].includes(section) && !path[1] && <CameraFaults />}
        <Loaded load={load}>{() => (me ? signedInPage(me, section, path.slice(1)) : signedOutPage(section))}</Loaded>
      </main>
    </MeContext.Provider>
  );
}

/** The first is home. */
function sectionsOf(me: Me): (keyof typeof words.sections)[] {
  if (me.role === "operator") return ["studios", "account"];
  if (me.role === "screen") return ["dancers", "account"];
  if (me.role === "guardian") return ["family", "account"];
  if (me.teaches) {
    const studio = me.role === "owner" ? ["studio" as const] : [];
    const family = me.children.length ? ["family" as const] : [];
    return [
      "lessons",
      "classes",
      "together",
      "moves",
      "rate",
      "tips",
      "members",
      "rigs",
      ...studio,
      ...family,
      "account",
    ];
  }
  return me.kind === "screen" ? ["lessons", "moves"] : ["lessons", "moves", "account"];
}

function signedOutPage(section: string) {
  if (section === "forgot") return <Forgot />;
  return section === "code" ? <DeviceSignIn /> : <SignIn />;
}

function signedInPage(me: Me, section: string, path: string[]) {
  const [id, dancerId] = path;
  if (path.some((each) => !/^[\w-]*$/.test(each))) return <Missing />;
  if (me.role === "screen" && section !== "account") return <Dancers />;
  const area = AREAS.get(section);
  if (area?.isFor(me)) return <AreaPage key={section} area={area} path={path} />;
  if (id && section === "lessons") return <LessonPage lesson_id={id} dancer_id={dancerId || me.member_id} />;
  if (id && section === "takes") return <TakePage take_id={id} />;
  const pages: Partial<Record<string, FunctionComponent>> = {
    dancers: Dancers,
    family: Family,
    lessons: Lessons,
    account: Account,
  };
  const Shown = sectionsOf(me).some((each) => each === section) && pages[section];
  return Shown ? <Shown /> : <Missing />;
}

function AreaPage({ area, path }: AreaProps & { area: Area }) {
  const load = useLoad(() => onDemand(area.load()));
  return <Loaded load={load}>{({ default: Shown }) => <Shown path={path} />}</Loaded>;
}

function Masthead({ me, section }: { me?: Me | null; section?: string }) {
  return (
    <>
      {me?.demo && <aside class="demo">{words.demo}</aside>}
      <header class="bar">
        <a href="#/" class="home">
          <Brand />
        </a>
        {me && <p class="who">{words.list(me.member?.name, me.studio_name)}</p>}
        {me && (
          <nav>
            {sectionsOf(me).map((each) => (
              <a key={each} href={`#/${each}`} aria-current={each === section ? "page" : undefined}>
                {words.sections[each]}
              </a>
            ))}
            {me.kind === "screen" && me.member && <FinishButton />}
          </nav>
        )}
      </header>
    </>
  );
}

function CameraFaults() {
  const { value } = useLoad(() => call("GET /api/rigs"));
  const faulty = value?.rigs.filter((rig) => rig.faults.length) ?? [];
  return faulty[0] ? (
    <Warning>
      {fleetWords.fault(faulty)} <a href={`#/rigs/${faulty[0].rig_id}`}>{fleetWords.seeTo}</a>
    </Warning>
  ) : null;
}

function PlanWarnings() {
  const { value } = useLoad(() => call("GET /api/studio/usage"));
  return <Warning>{value?.warnings.join(" ")}</Warning>;
}
