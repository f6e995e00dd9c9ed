interface Props {
  label: string;
  value: string | undefined;
  /** Each value, and what is shown for it. */
  options: [string, string][];
  onChange: (value: string) => void;
}

/** A value that came from the address is offered too, whatever it is. */
export function Select({ label, value = "", options, onChange }: Props) {
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {all.map(([each, shown]) => (
        <option key={each} value={each}>
          {shown}
        </option>
      ))}
    </select>
  );
}
