import { render } from "preact";
import "../theme.css";
import "./app.css";
import { App } from "./App";

render(<App />, document.body.appendChild(document.createElement("div")));
