import { useEffect, useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import DatePicker from "react-datepicker";
import Select from "react-select";
import { FixedSizeList } from "react-window";
import Quill from "quill";
import Sortable from "sortablejs";
import "react-datepicker/dist/react-datepicker.css";
import "quill/dist/quill.snow.css";

const owners = ["Ada", "Grace", "Linus"].map((name) => ({ value: name, label: name }));

function App() {
  const [owner, setOwner] = useState(null), [due, setDue] = useState(new Date(2031, 0, 5));
  const [customer, setCustomer] = useState(null), [file, setFile] = useState(null), [said, say] = useState("");
  const body = useRef(), steps = useRef(), editor = useRef();
  useEffect(() => {
    editor.current = new Quill(body.current, { theme: "snow", modules: { toolbar: ["bold", "italic"] } });
    editor.current.root.setAttribute("aria-label", "Body");
    Sortable.create(steps.current);
  }, []);
  const attach = async (event) => {
    setFile(await event.target.files[0].text());
    say("Attached");
  };
  const save = async () => {
    const ticket = {
      owner: owner?.value, due: due.toDateString(), customer, body: editor.current.getContents().ops,
      steps: [...steps.current.children].map((each) => each.textContent), file,
    };
    await fetch("/log", { method: "POST", body: JSON.stringify(ticket) });
    say("Saved");
  };
  return <>
    <label htmlFor="owner">Owner</label>
    <Select inputId="owner" options={owners} value={owner} onChange={setOwner} />
    <label htmlFor="due">Due</label> <DatePicker id="due" selected={due} onChange={setDue} />
    <div ref={body} style={{ height: 70 }} />
    <div role="group" aria-label="Customers">
      <FixedSizeList height={100} width={300} itemCount={5000} itemSize={25}>
        {({ index, style }) => <button style={style} onClick={() => setCustomer(index)}>Customer {index}</button>}
      </FixedSizeList>
    </div>
    <ul ref={steps}>{["Plan", "Build", "Ship"].map((each) => <li key={each} style={{ padding: 4 }}>{each}</li>)}</ul>
    <label>Attachment <input type="file" onChange={attach} /></label>
    <button onClick={save}>Save</button>
    <button onClick={() => say(owner.team.name)}>Assign</button>
    <button onClick={() => fetch("/fail")}>Archive</button>
    <a href="/download">Export</a>
    <p role="status">{said}</p>
  </>;
}

createRoot(document.querySelector("main")).render(<App />);
