import { Missing } from "../ui";

export default function Avatar() {
  return <Missing />;
}
