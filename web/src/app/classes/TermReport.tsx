import { Missing } from "../ui";

export default function TermReport() {
  return <Missing />;
}
