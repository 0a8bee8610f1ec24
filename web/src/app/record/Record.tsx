import { Missing } from "../ui";

export default function Record() {
  return <Missing />;
}
