import { render } from "preact";
import "./theme.css";
import type { Payload } from "./payload";
import { ReviewScreen } from "./review/ReviewScreen";
import { text } from "./text";

const payload: Payload = JSON.parse(document.getElementById("payload")?.textContent ?? "");
document.title = text.pageTitle(payload.student_name);
render(<ReviewScreen payload={payload} />, document.body.appendChild(document.createElement("div")));
