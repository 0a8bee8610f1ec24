import { Missing } from "../ui";

export default function Studio() {
  return <Missing />;
}
