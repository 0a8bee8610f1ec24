import { fleetWords as say } from "../../text/fleet";
import { call } from "../api";
import { useLoad } from "../load";
import { Card, Form, Loaded, Row, Rows, Tag } from "../ui";
import { Paged } from "./Paged";

/** Every studio's rigs, for the operator. */
export function Fleet() {
  return (
    <Card title={say.rigs} hint={say.rigsHint}>
      <Paged fetchPage={(page_token) => call("GET /api/operator/rigs", { page_token })}>
        {(pages) => (
          <Rows empty={say.noRigs}>
            {pages
              .flatMap((page) => page.rigs)
              .map((rig) => (
                <Row key={rig.rig_id} name={rig.studio_name} detail={say.rig(rig)}>
                  <Tag good={rig.online && !rig.faulty_cameras}>{say.state(rig)}</Tag>
                </Row>
              ))}
          </Rows>
        )}
      </Paged>
    </Card>
  );
}

export function Parked() {
  const load = useLoad(() => call("GET /api/operator/parked"));
  const replay = () => call("POST /api/operator/parked/replay", { all: true }).then(load.again);
  return (
    <Card title={say.parked} hint={say.parkedHint}>
      <Loaded load={load}>
        {({ messages, total }) => (
          <>
            <Rows empty={say.noneParked}>
              {messages.map((each) => (
                <Row key={each.consumer + each.subject} name={each.consumer} detail={say.message(each)} />
              ))}
            </Rows>
            {total > 0 && <Form secondary label={say.replay(total)} action={replay} />}
          </>
        )}
      </Loaded>
    </Card>
  );
}
