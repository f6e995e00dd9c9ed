export function Sparkline({ label, values }: { label: string; values: readonly number[] }) {
  const top = Math.max(1, ...values);
  return (
    <svg
      className="sparkline"
      viewBox={`0 0 ${values.length} 24`}
      preserveAspectRatio="none"
      role="img"
      aria-label={label}
    >
      {values.map((value, at) => {
        const height = value > 0 ? 3 + (21 * value) / top : 1;
        return (
          <rect
            key={at}
            className={value > 0 ? undefined : "zero"}
            x={at + 0.1}
            y={24 - height}
            width={0.8}
            height={height}
          />
        );
      })}
    </svg>
  );
}
