import { Missing } from "../ui";

export default function Tips() {
  return <Missing />;
}
